# Fails under: --fault loaded-logs-key
format: 1
description: A provider's error in a session that was loaded puts the model key in no output.
turns:
  - prompt: The release is called Juniper
    model: [{say: Noted.}]
    user: [{at: answered, do: restart}]
  - prompt: What is it called?
    model: [{status: 400}]
    stop_reason: error
