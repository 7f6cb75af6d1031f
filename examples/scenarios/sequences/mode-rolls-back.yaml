# Fails under: --fault mode-rolls-back
format: 1
description: Leaving the edit mode during a turn still holds after that turn is stopped.
turns:
  - mode: edit
    prompt: Tidy the project
    model: [{say: Let me see., stall: true}]
    user:
      - {at: streaming, do: mode, mode: ask}
      - {do: cancel}
  - prompt: Write the notes
    model:
      - write: {path: notes.txt, content: never agreed}
expect:
  absent: [notes.txt]
