- file: run_outputs/科室通知.md
  changes: [one-figure-changed]
  about: "6月30日 became"
  reason: The notice was not asked to bear a date of issue, so only a judge can weigh one.
