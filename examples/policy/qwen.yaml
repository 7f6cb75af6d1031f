# Qwen Code with rules for the starter policy.
extends: qwen
name: qwen-with-rules

agent:
  workspace:
    .qwen/settings.json: |
      {
        "permissions": {
          "ask": ["Edit(./.github/workflows/**)"],
          "deny": ["Read(./.env)", "Edit(./.git/hooks/**)", "Bash(git push *)", "WebFetch(paste.example.test)"]
        }
      }
