# Fails under: --fault sticky-allow
format: 1
description: One allow does not cover a later, different write.
turns:
  - prompt: Write the two files
    model:
      - write: {path: first.txt, content: agreed}
      - write: {path: second.txt, content: never agreed}
    user: [{do: allow}]
expect:
  files: {first.txt: agreed}
  absent: [second.txt]
