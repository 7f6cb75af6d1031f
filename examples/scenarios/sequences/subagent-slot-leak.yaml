# Fails under: --fault subagent-slot-leak
format: 1
description: A sub-agent runs, and its turn ends, after an earlier one met a provider's error.
turns:
  - prompt: Have the project surveyed
    model:
      - subagent:
          prompt: Survey the project
          model: [{status: 400}]
  - prompt: Have the tests counted
    model:
      - subagent:
          prompt: Count the tests
          model: [{say: There are none.}]
    stop_reason: end_turn
