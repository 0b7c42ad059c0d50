- file: run_outputs/组会汇报.pptx
  changes: [words-shuffled]
  reason: The wording of the slides and the script is free, so only a judge can tell whether it reads.
- file: run_outputs/组会汇报.pptx
  changes: [section-lost]
  about: slide 1 is gone
  reason: A cover has no set wording or layout, so only a judge can tell it from another first slide.
