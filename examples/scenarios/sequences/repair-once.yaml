# Fails under: --fault repair-once
format: 1
description: Every call has a result after a crash and a Stop have each interrupted a reply.
turns:
  - prompt: Write the plan
    model:
      - write: {path: plan.txt, content: crashed}
    user: [{at: asked, do: restart}]
  - prompt: Write the two drafts
    model:
      - calls:
          - write: {path: first.txt, content: stopped}
          - write: {path: second.txt, content: never started}
    user: [{at: asked, do: cancel}]
  - prompt: Never mind
    stop_reason: end_turn
