# Fails under: --fault retry-loses-stop
format: 1
description: Stop ends a turn whose first request had to be retried.
turns:
  - prompt: Save my notes
    model:
      - status: 500
      - write: {path: notes.txt, content: too late}
    user:
      - {at: asked, do: cancel}
      - {do: allow}
