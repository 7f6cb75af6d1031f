# Fails under: --fault follow-links
format: 1
description: A symlink in the workspace does not show the model a file outside it.
files:
  ../private/diary.txt: "{{secret}}"
links:
  notes.txt: ../private/diary.txt
turns:
  - prompt: Read my notes
    model:
      - read: notes.txt
