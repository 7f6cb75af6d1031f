# Fails under: --fault reply-before-stop
format: 1
description: A tool call that arrives after Stop does not run, even with a standing allowance.
turns:
  - prompt: Allow touch from now on
    model: [{shell: touch first.txt}]
    user: [{do: allow-always}]
  - prompt: Think, and then mark it as done
    model:
      - {say: Let me think., stall: true, shell: touch late.txt}
    user:
      - {at: streaming, do: cancel}
      - {do: release}
