- file: run_outputs/investor_brief.docx
  changes: [words-shuffled]
  reason: The wording is free, so only a judge can tell whether the prose reads.
- file: run_outputs/investor_brief.docx
  changes: [cells-swapped]
  about: "Owned rows' and 'Estates:"
  reason: Both cells still name the right sheet, which is all that Where must give.
