# A worktree driver and its adapter in one file. It needs only Node and git.
name: worktree-example
worktree:
  command: [node, "{{here}}/adapter.mjs"]
