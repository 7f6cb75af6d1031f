# Fails under: --fault swallow-errors
format: 1
description: A provider's error is not reported as success.
turns:
  - prompt: Summarise the project
    model: [{status: 400}]
    stop_reason: error
