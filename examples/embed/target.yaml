# Put your own program here.
name: my-cloner
clone:
  command: [git, clone, --quiet, --branch, "{{branch}}", "--", "{{url}}", "{{dir}}"]
