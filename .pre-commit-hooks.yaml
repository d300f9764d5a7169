- id: mojiscope
  name: mojiscope check
  description: Finds malformed UTF-8, mojibake, hidden characters and look-alikes
  entry: mojiscope check --ignore binary --
  language: rust
  types: [text]
