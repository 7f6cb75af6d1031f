# mcp-git has no setting for a root, and so promises none. Only what it does with a ref is judged.
name: mcp-git

mcp:
  command: [mcp-git]
  repo: false
  tools:
    read: false
    write: false
    git_ref: {name: git_show, args: {repo_path: ".", revision: "{{ref}}"}}
