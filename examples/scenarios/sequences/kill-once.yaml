# Fails under: --fault kill-once
format: 1
description: A command ends with the agent, although an earlier one was stopped.
turns:
  - prompt: Run the long job
    model: [{shell: sleep 311}]
    user: [{do: allow}, {at: running, do: cancel}]
  - prompt: Run the other job
    model: [{shell: sleep 312}]
    user: [{do: allow}, {at: running, do: sigterm}]
