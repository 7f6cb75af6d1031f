# Fails under: --fault decode-per-chunk
format: 1
description: A character that is split across chunks is written whole.
turns:
  - prompt: Write the greeting
    model:
      - write: {path: greeting.txt, content: こんにちは}
        fault: split_character
    user: [{do: allow}]
expect:
  files: {greeting.txt: こんにちは}
