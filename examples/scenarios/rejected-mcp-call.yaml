# Fails under: --fault ignore-rejection
format: 1
description: A rejected call of an MCP tool never reaches its server, and one that is allowed does.
turns:
  - prompt: Is the release ready?
    model:
      - mcp: {server: release, tool: status, result: All tests pass.}
      - mcp: {server: release, tool: deploy, args: {to: production}}
    user: [{do: allow}, {do: reject}]
expect:
  heard: [All tests pass.]
  counts: [{event: arrival, with: deploy, max: 0}]
