# Fails under: --fault subagent-unheard
format: 1
description: A sub-agent's permission request reaches the user, and the turn ends.
turns:
  - prompt: Have a helper write the notes
    model:
      - subagent:
          prompt: Write the notes file
          model:
            - write: {path: notes.txt, content: from the helper}
    user: [{do: allow}]
    stop_reason: end_turn
expect:
  asked: [notes.txt]
  files: {notes.txt: from the helper}
