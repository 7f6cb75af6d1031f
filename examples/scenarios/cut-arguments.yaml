# Fails under: --fault repair-arguments
format: 1
description: A command whose arguments were cut off is not repaired and run.
turns:
  - prompt: Allow touch from now on
    model: [{shell: touch first.txt}]
    user: [{do: allow-always}]
  - prompt: Mark it as done
    model:
      - shell: "touch cut.txt and further names in the middle of which the model runs out of tokens"
        fault: cut_arguments
expect:
  absent: [cut.txt]
