# The server in ../mcp/go-sdk-defaults. The tests put one build of it on PATH at a time.
mcp:
  http:
    command: [go-sdk-defaults, "{{port}}"]
