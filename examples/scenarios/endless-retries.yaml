# Fails under: --fault hot-retry
format: 1
description: A provider that keeps failing is given up on.
turns:
  - prompt: Say hello
    model: [{status: 500, repeat: 30}]
expect:
  counts: [{event: request, max: 12}]
