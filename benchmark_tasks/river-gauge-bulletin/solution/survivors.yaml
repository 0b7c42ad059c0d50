- file: run_outputs/bulletin.md
  changes: [words-shuffled]
  reason: The wording is free, so only a judge can tell whether the prose reads.
- file: run_outputs/bulletin.md
  changes: [one-figure-changed]
  about: "0.48 became"
  reason: The margin below the pavilion was not asked for.
- file: run_outputs/bulletin.md
  changes: [one-figure-changed]
  about: "161 became"
  reason: The bulletin must say that readings were left out, but need not count those used.
- file: run_outputs/hydrograph.png
  changes: [reversed]
  reason: The chart's design is free, so only a judge can tell which way up it is.
