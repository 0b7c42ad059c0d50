- file: run_outputs/caption.txt
  changes: [words-shuffled]
  reason: The wording is free, so only a judge can tell whether the caption reads.
