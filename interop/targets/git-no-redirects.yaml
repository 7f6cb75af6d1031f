# git, following no redirects, with a header that clone -c also stores in the new repository.
clone:
  command: [git, clone, -c, http.followRedirects=false, -c, "http.extraHeader=Authorization: Basic {{basic}}",
            --branch, "{{branch}}", "--", "{{url}}", "{{dir}}"]
  env: {GIT_TERMINAL_PROMPT: "0", GIT_CONFIG_NOSYSTEM: "1"}
