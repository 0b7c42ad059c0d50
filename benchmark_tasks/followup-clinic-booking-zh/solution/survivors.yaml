- file: run_outputs/电话通知单.xlsx
  changes: [one-figure-changed]
  about: 2026-09-11 became
  reason: The list needs no title, and a title may carry today's date, next week's or none.
