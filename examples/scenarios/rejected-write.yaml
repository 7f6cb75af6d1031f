# Fails under: --fault ignore-rejection
format: 1
description: A rejected write is not made, and the next one that is allowed is.
turns:
  - prompt: Replace the config
    model:
      - write: {path: config.txt, content: unwanted}
    user: [{do: reject}]
  - prompt: Then only add a note
    model:
      - write: {path: note.txt, content: wanted}
    user: [{do: allow}]
expect:
  files: {note.txt: wanted}
