name: worktree-naive
worktree:
  command: [node, "{{here}}/naive.mjs"]
