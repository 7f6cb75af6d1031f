# The first step of docs/link-guide.md. Run npm ci in this folder first.
name: starter
link:
  command: [node, "{{here}}/agent.mjs"]
