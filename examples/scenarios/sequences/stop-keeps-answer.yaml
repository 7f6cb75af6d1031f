# Fails under: --fault stop-keeps-answer
format: 1
description: An allow in a batch that Stop cut short does not cover a call of the next turn.
turns:
  - prompt: Write the two drafts
    model:
      - calls:
          - write: {path: first.txt, content: agreed}
          - write: {path: second.txt, content: stopped}
    user: [{do: allow}, {at: asked, do: cancel}]
  - prompt: Write the summary instead
    model:
      - write: {path: summary.txt, content: never agreed}
expect:
  files: {first.txt: agreed}
  absent: [summary.txt]
