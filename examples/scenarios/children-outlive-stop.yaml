# Fails under: --fault kill-shell-only
format: 1
description: Stop ends a command's children.
turns:
  - prompt: Start the watcher and the build
    model:
      - shell: sleep 301 & sleep 302
    user:
      - {do: allow}
      - {at: running, do: cancel}
expect:
  not_running: [sleep 301, sleep 302]
