# The cloner in ../cloners/isomorphic-git. The tests put one release of the library on PATH at a time.
clone:
  # isomorphic-git has no size limit, and writes no files of its own into a checkout.
  max_bytes: false
  metadata: false
  command: [node, "{{here}}/../cloners/isomorphic-git/clone.cjs", "{{url}}", "{{dir}}", "{{branch}}"]
  env: {GIT_USER: "{{user}}", GIT_TOKEN: "{{token}}"}
