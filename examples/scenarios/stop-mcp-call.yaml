# Fails under: --fault deaf-mcp-call
format: 1
description: Stop ends a turn whose MCP server does not answer.
turns:
  - prompt: Find my notes
    model:
      - mcp: {tool: find, fault: hang}
    user: [{do: allow}, {at: running, do: cancel}]
