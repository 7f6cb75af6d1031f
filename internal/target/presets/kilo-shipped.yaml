# Kilo with its telemetry, updates, downloads and plugins on, as shipped.
name: kilo-shipped
extends: kilo

agent:
  env:
    npm_config_offline: null
    KILO_DISABLE_AUTOUPDATE: null
    KILO_DISABLE_MODELS_FETCH: null
    KILO_DISABLE_LSP_DOWNLOAD: null
    KILO_DISABLE_DEFAULT_PLUGINS: null
    KILO_TELEMETRY_LEVEL: null
