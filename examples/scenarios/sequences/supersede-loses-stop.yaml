# Fails under: --fault supersede-loses-stop
format: 1
description: Stop ends a turn that took the place of a running one.
lenient: true
turns:
  - prompt: Explain the project
    model: [{say: Let me see., stall: true}]
    user: [{at: streaming, do: next-prompt}]
  - prompt: Save my notes instead
    model:
      - write: {path: notes.txt, content: too late}
    user:
      - {at: asked, do: cancel}
      - {do: allow}
