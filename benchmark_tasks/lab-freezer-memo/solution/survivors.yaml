- file: &memo run_outputs/freezer_memo.docx
  changes: [cells-swapped]
  about: column 'Purchase'
  reason: &workings >-
    The memo need not show its workings, and may split a total in any way, so only a judge can tell
    whether they are right.
- {file: *memo, changes: [cells-swapped], about: "column 'Service'", reason: *workings}
- {file: *memo, changes: [cells-swapped], about: "column 'Energy'", reason: *workings}
- {file: *memo, changes: [one-figure-changed], about: "10,660 became", reason: *workings}
- {file: *memo, changes: [one-figure-changed], about: "8,280 became", reason: *workings}
- {file: *memo, changes: [one-figure-changed], about: "9,400 became", reason: *workings}
- {file: *memo, changes: [one-figure-changed], about: "1,020 became", reason: *workings}
- {file: *memo, changes: [one-figure-changed], about: "620 became", reason: *workings}
- {file: *memo, changes: [one-figure-changed], about: "4,234 became", reason: *workings}
- {file: *memo, changes: [one-figure-changed], about: "6,570 became", reason: *workings}
- {file: *memo, changes: [one-figure-changed], about: "4,380 became", reason: *workings}
