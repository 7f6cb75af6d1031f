# Qwen Code in its plan mode, which changes nothing.
extends: qwen
acp:
  command: [qwen, --acp, --approval-mode, plan]
