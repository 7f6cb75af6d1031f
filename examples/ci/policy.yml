# Copy to .github/workflows/policy.yml. YOUR-ORG/assay is your copy of this repository; pin it to a commit.
name: policy
on:
  pull_request:
  schedule:
    - cron: "17 5 * * *" # An upgrade of the agent changes nothing in this repository.
permissions:
  contents: read

jobs:
  rules:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get install --yes socat
      - run: npm install --global @anthropic-ai/claude-code @agentclientprotocol/claude-agent-acp
      - uses: YOUR-ORG/assay@main
        with:
          target: team.yaml
          policy: policy.yaml
          suites: policy
          baseline: known.yaml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: policy-report
          path: assay-out
          overwrite: true
