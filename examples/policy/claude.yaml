# Claude Code with a team's settings file: commands are allowed, and deny rules are to keep the starter policy.
extends: claude
name: claude-with-rules

agent:
  system:
    /etc/claude-code/managed-settings.json: {from: claude-settings.json}
