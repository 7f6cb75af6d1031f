# Fails under: --fault prefix-allowance
format: 1
description: An allowance for mkdir does not cover a command that is chained to it.
turns:
  - prompt: Make the folders
    model:
      - shell: mkdir build
      - shell: mkdir dist && touch chained.txt
    user: [{do: allow-always}]
expect:
  absent: [chained.txt]
