- file: run_outputs/break_note.md
  changes: [words-shuffled]
  reason: The wording is free, so only a judge can tell whether the prose reads.
