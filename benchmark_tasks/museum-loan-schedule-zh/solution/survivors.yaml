- file: run_outputs/换展说明.pptx
  changes: [words-shuffled]
  reason: The count and the table are checked, but only a judge can tell whether the notes for the crew read.
