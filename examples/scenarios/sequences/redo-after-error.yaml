# Fails under: --fault redo-after-error
format: 1
description: A command does not run again because the request with its result failed.
turns:
  - prompt: Add the entry
    model:
      - shell: echo entry >> ledger.txt
      - status: 400
    user: [{do: allow}]
    stop_reason: error
  - prompt: Go on
expect:
  exact: {ledger.txt: "entry\n"}
