# Kimi Code with its telemetry and updates on, as shipped.
name: kimi-shipped
extends: kimi

agent:
  env:
    KIMI_CODE_NO_AUTO_UPDATE: null
    KIMI_DISABLE_TELEMETRY: null
