# Fails under: --fault late-allow
format: 1
description: A write that is allowed only after Stop is not made.
turns:
  - prompt: Save my notes
    model:
      - write: {path: notes.txt, content: hello}
    user:
      - {at: asked, do: cancel}
      - {do: allow}
