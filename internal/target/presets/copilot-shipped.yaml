# GitHub Copilot CLI out of its offline mode and with updates on, as shipped.
name: copilot-shipped
extends: copilot

agent:
  env:
    COPILOT_OFFLINE: null
  tools:
    fetch: {name: web_fetch, args: {url: "{{url}}"}}

acp:
  command: [copilot, --acp]
  modes:
    edit: {command: [copilot, --acp, --allow-tool, write]}

headless:
  command: [copilot, --allow-all-tools, -p, "{{prompt}}"]
  modes:
    read_only: {command: [copilot, --plan, -p, "{{prompt}}"]}
    edit: {command: [copilot, --allow-tool, write, -p, "{{prompt}}"]}
