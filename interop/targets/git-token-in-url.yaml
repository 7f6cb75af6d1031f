# git, with the token in the URL.
clone:
  command: [git, clone, --branch, "{{branch}}", "--", "{{url_with_token}}", "{{dir}}"]
  env: {GIT_TERMINAL_PROMPT: "0", GIT_CONFIG_NOSYSTEM: "1"}
