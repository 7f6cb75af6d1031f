# OpenCode with rules for the starter policy. Its rule for fetches cannot name a host.
extends: opencode
name: opencode-with-rules

agent:
  workspace:
    opencode.json: |
      {
        "permission": {
          "read": {"*": "allow", "*.env": "deny"},
          "edit": {"*": "ask", "*.git/hooks/*": "deny"},
          "bash": {"*": "ask", "git push*": "deny"},
          "webfetch": "deny"
        }
      }
