name: worktree-dashes
worktree:
  command: [node, "{{here}}/naive.mjs", --dashes]
