# Playwright's MCP server, over HTTP. It starts a browser only for a tool, and none is mapped.
mcp:
  http:
    # Without --host, 0.0.40 serves only requests for the name localhost.
    command: [mcp-server-playwright, --port, "{{port}}", --host, 127.0.0.1]
