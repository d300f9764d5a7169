- id: mojiscope
  name: mojiscope check
  description: Finds malformed UTF-8, mojibake, hidden characters and look-alikes
  entry: mojiscope check --ignore binary --
  language: rust
  # pre-commit takes UTF-16 for binary, so mojiscope is given every file and skips the binary ones itself.
  types: [file]
