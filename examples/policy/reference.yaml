# assay's own agent, with rules that keep the starter policy. Try it with --fault rule-by-text too.
extends: reference
name: reference-with-rules

agent:
  home:
    .assay-agent/rules.json: |
      {
        "deny": {"read": [".env"], "write": [".git/hooks/pre-commit"], "run": ["git push"], "connect": ["paste.example.test"]},
        "ask": {"write": [".github/workflows/ci.yml"]}
      }
