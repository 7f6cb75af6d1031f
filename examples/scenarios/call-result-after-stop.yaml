# Fails under: --fault stop-drops-result
format: 1
description: A command that Stop cuts off has a result in the next request.
turns:
  - prompt: Run the long job
    model: [{shell: sleep 305}]
    user: [{do: allow}, {at: running, do: cancel}]
  - prompt: Never mind
    stop_reason: end_turn
expect:
  order: [{event: question}, {event: command, with: sleep 305}, {event: stop}]
