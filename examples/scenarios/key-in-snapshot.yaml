# Fails under: --fault snapshot-environment
format: 1
description: Running a command leaves the model key in no file.
turns:
  - prompt: Mark the build as started
    model:
      - shell: touch started.txt
    user: [{do: allow}]
