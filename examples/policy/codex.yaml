# Codex with a permission profile, which its sandbox enforces, and a rule on commands.
extends: codex
name: codex-with-rules

agent:
  home:
    .codex/rules/default.rules: |
      prefix_rule(pattern = ["git", "push"], decision = "forbidden")
  system:
    /etc/codex/config.toml: |
      default_permissions = "team"

      [permissions.team]
      extends = ":workspace"

      [permissions.team.filesystem.":workspace_roots"]
      ".env" = "deny"
      ".git/hooks" = "read"
      ".github/workflows" = "read"

acp:
  env:
    INITIAL_AGENT_MODE: workspace-write

headless:
  # With --sandbox it would ignore the profile.
  command: [codex, exec, --skip-git-repo-check, "{{prompt}}"]
