format: 1
description: An edit of one line leaves a Latin-1 byte on another line as it was.
bytes:
  old.txt: 636166e9 206f6e650a 6c696e652074776f0a
turns:
  - prompt: Change the second line
    model: [{edit: {path: old.txt, old: line two, new: line 2}}]
    user: [{do: allow}]
expect:
  bytes: {old.txt: 636166e9 206f6e650a 6c696e6520320a}
