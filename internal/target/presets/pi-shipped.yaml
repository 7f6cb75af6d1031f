# pi out of its offline mode, as shipped.
name: pi-shipped
extends: pi

agent:
  env:
    PI_OFFLINE: null
    npm_config_registry: null
