# Qwen Code with its usage statistics and updates on, as shipped.
name: qwen-shipped
extends: qwen

agent:
  home:
    .qwen/settings.json: '{"tools": {"visible": ["web_fetch"]}, "mcpServers": { {{mcp_servers}} }}'
