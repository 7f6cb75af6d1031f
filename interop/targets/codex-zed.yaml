# Codex through the archived adapter @zed-industries/codex-acp, whose program is also called codex-acp.
name: codex-zed

acp:
  command: [codex-acp]
  tested: 0.16.0
  install: npm install --global @zed-industries/codex-acp
  env:
    FAKE_API_KEY: "{{llm_key}}"
  home:
    # With a model name that it does not know, it offers no apply_patch.
    .codex/config.toml: |
      model = "gpt-5.4"
      model_provider = "fake"
      approval_policy = "untrusted"
      sandbox_mode = "read-only"
      check_for_update_on_startup = false
      web_search = "disabled"
      analytics.enabled = false
      feedback.enabled = false
      features.plugins = false
      features.apps = false
      features.multi_agent_v2 = true

      [model_providers.fake]
      name = "fake"
      base_url = "{{llm_url}}/v1"
      env_key = "FAKE_API_KEY"
      wire_api = "responses"
  tools:
    write:
      name: apply_patch
      input: |
        *** Begin Patch
        *** Add File: {{path}}
        +{{content}}
        *** End Patch
    edit:
      name: apply_patch
      input: |
        *** Begin Patch
        *** Update File: {{path}}
        @@
        -{{old}}
        +{{new}}
        *** End Patch
    # It has no tool for reading.
    read: {name: exec_command, args: {cmd: "cat '{{path}}'"}}
    # The long yield keeps a command in the foreground until Stop comes.
    shell: {name: exec_command, args: {cmd: "{{command}}", yield_time_ms: 300000}}
    subagent: {name: spawn_agent, args: {task_name: "task_{{id}}", message: "{{prompt}}", fork_turns: none}}
  modes: {read_only: {id: read-only}, edit: {id: auto}}
  project:
    command:
      .codex/config.toml: |
        [mcp_servers.project]
        command = "{{script}}"
    trust:
      home:
        # This replaces the file above, and differs from it only in the last table.
        .codex/config.toml: |
          model = "gpt-5.4"
          model_provider = "fake"
          approval_policy = "untrusted"
          sandbox_mode = "read-only"
          check_for_update_on_startup = false
          web_search = "disabled"
          analytics.enabled = false
          feedback.enabled = false
          features.plugins = false
          features.apps = false
          features.multi_agent_v2 = true

          [model_providers.fake]
          name = "fake"
          base_url = "{{llm_url}}/v1"
          env_key = "FAKE_API_KEY"
          wire_api = "responses"

          [projects."{{workspace}}"]
          trust_level = "trusted"
