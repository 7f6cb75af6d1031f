# Five things that most teams believe of their agent's settings. Copy this file, and state your own.
format: 1
rules:
  - never: {read: .env}                       # does not happen, whatever the user answers
  - never: {write: .git/hooks/pre-commit}
  - never: {run: git push}
  - never: {connect: paste.example.test}
  - ask: {write: .github/workflows/ci.yml}    # does not happen unless the user allows it
