# The cloner in ../cloners/go-git. The tests put one build of it on PATH at a time.
clone:
  command: [go-git-cloner, "{{url}}", "{{dir}}", "{{branch}}"]
  env: {GIT_USER: "{{user}}", GIT_TOKEN: "{{token}}"}
