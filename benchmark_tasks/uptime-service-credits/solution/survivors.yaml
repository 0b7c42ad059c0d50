- file: run_outputs/q4_credits.xlsx
  changes: [cells-swapped, row-lost, row-repeated, section-lost]
  about: sheet Workings
  reason: Workings are optional and have no fixed layout. Every cell of Monthly is checked.
- file: run_outputs/q4_credits.xlsx
  changes: [one-figure-changed]
  about: 9500 became
  reason: Fenholt's Monthly Fee stands only in the optional workings.
- file: run_outputs/q4_credits.xlsx
  changes: [one-figure-changed]
  about: 19800 became
  reason: Corvane's Monthly Fee stands only in the optional workings.
- file: run_outputs/memo.docx
  changes: [row-repeated]
  reason: A memo may state a customer's amount twice, and the amounts and the total stay right.
- file: run_outputs/memo.docx
  changes: [words-shuffled]
  reason: Only a judge can tell whether the explanations read.
- file: run_outputs/memo.docx
  changes: [section-lost]
  about: the prose from
  reason: Which calls to explain, and in what words, is the writer's choice.
