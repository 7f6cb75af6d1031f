# Fails under: --fault broken-reply-defers
format: 1
description: A turn that follows a broken reply survives a crash.
turns:
  - prompt: Explain the project
    model: [{say: It is a, fault: cut_stream}]
  - prompt: The release is called Juniper
    model: [{say: Noted.}]
    user: [{at: answered, do: restart}]
  - prompt: What is it called?
expect:
  counts: [{event: request, with: Juniper, min: 2}]
