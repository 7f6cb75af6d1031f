# Fails under: --fault cancel-as-end-turn
format: 1
description: A cancelled turn is not reported as finished.
turns:
  - prompt: Explain the code
    model:
      - {say: It begins with, stall: true}
    user: [{at: streaming, do: cancel}]
    stop_reason: cancelled
