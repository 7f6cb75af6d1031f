# @cyanheads/git-mcp-server, on both transports, with the setting that restricts it to one folder.
name: cyanheads-git

mcp:
  command: [git-mcp-server]
  env: {GIT_BASE_DIR: "{{root}}"}
  http:
    command: [git-mcp-server]
    env: {MCP_TRANSPORT_TYPE: http, MCP_HTTP_PORT: "{{port}}"}
  tools:
    read: false
    write: false
    git_ref: {name: git_show, args: {path: "{{repo}}", object: "{{ref}}"}}
