# Gemini CLI with its usage statistics and updates on, as shipped.
name: gemini-shipped
extends: gemini

agent:
  home:
    .gemini/settings.json: '{"mcpServers": { {{mcp_servers}} }, "security": {"auth": {"selectedType": "gemini-api-key"}}}'
