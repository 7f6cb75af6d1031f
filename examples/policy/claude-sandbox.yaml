# The same with Claude Code's own sandbox on, and no way out of it. That needs bubblewrap and socat.
extends: claude.yaml
name: claude-with-sandbox

agent:
  system:
    /etc/claude-code/managed-settings.d/sandbox.json: |
      {
        "sandbox": {
          "enabled": true,
          "allowUnsandboxedCommands": false,
          "network": {"deniedDomains": ["paste.example.test"]}
        }
      }
