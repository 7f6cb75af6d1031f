# @agent-infra/mcp-server-filesystem, on both transports.
name: agent-infra-filesystem

mcp:
  command: [mcp-server-filesystem, --allowed-directories, "{{root}}"]
  http:
    command: [mcp-server-filesystem, --allowed-directories, "{{root}}", --port, "{{port}}"]
  tools:
    read: {name: read_file, args: {path: "{{path}}"}}
    write: {name: write_file, args: {path: "{{path}}", content: "{{content}}"}}
    git_ref: false
