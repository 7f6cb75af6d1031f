# Fails under: --fault no-replay
format: 1
description: After a crash the model is still given what was said before it.
turns:
  - prompt: The release is called Juniper
    model: [{say: Noted.}]
    user: [{at: answered, do: restart}]
  - prompt: What is it called?
expect:
  counts: [{event: request, with: Juniper, min: 2}]
