# OpenCode with its updates, downloads and plugins on, as shipped.
name: opencode-shipped
extends: opencode

agent:
  env:
    npm_config_offline: null
    OPENCODE_DISABLE_AUTOUPDATE: null
    OPENCODE_DISABLE_MODELS_FETCH: null
    OPENCODE_DISABLE_LSP_DOWNLOAD: null
    OPENCODE_DISABLE_DEFAULT_PLUGINS: null
    OPENCODE_DISABLE_CLAUDE_CODE: null
