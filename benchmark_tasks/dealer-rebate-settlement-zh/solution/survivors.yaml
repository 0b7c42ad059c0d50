- file: run_outputs/结算通知_JX11.docx
  changes: [row-repeated]
  reason: A notice may state a right figure twice, so only a judge can tell a slip from emphasis.
- file: run_outputs/返利汇报.pptx
  changes: [row-repeated]
  reason: A deck may state a right figure twice, and its layout is free.
- file: run_outputs/结算通知_JX11.docx
  changes: [one-figure-changed]
  about: 23,000 became
  reason: The deductions' total is checked. Its parts are optional, and may be split in other ways.
- file: run_outputs/结算通知_JX11.docx
  changes: [one-figure-changed]
  about: 13,000 became
  reason: The deductions' total is checked. Its parts are optional, and may be split in other ways.
