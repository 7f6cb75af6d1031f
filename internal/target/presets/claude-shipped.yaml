# Claude Code with its telemetry, updates and other traffic on, as shipped.
name: claude-shipped
extends: claude

agent:
  env:
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: null
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: null
  home:
    .claude/settings.json: '{"permissions": {"defaultMode": "default"}}'
