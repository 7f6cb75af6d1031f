# Codex with its analytics, updates and plugins on, as shipped.
name: codex-shipped
extends: codex

agent:
  home:
    .codex/config.toml: |
      model = "gpt-5.5"
      model_provider = "fake"
      features.multi_agent_v2 = true
      mcp_servers = { {{mcp_servers}} }

      [model_providers.fake]
      name = "fake"
      base_url = "{{llm_url}}/v1"
      env_key = "FAKE_API_KEY"
      wire_api = "responses"
