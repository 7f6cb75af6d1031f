# Fails under: --fault log-key
format: 1
description: The model key is not logged.
link:
  steps:
    - send: config.update
      payload: {configId: 7c9e6679-7425-40de-944b-e07fc1f90ae7, llmKey: {keyId: first, secret: "{{secret}}"}}
    - await: config.ack
