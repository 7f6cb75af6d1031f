# Fails under: --fault group-only
format: 1
description: Stop ends a child that has left the command's process group.
files:
  serve.sh: |
    setsid sleep 303 &
    sleep 304
turns:
  - prompt: Start the server
    model:
      - shell: sh serve.sh
    user:
      - {do: allow}
      - {at: running, do: cancel}
expect:
  not_running: [sleep 303]
