- file: run_outputs/findings.md
  changes: [words-shuffled]
  reason: The paragraph's wording is free, so only a judge can tell whether it reads.
