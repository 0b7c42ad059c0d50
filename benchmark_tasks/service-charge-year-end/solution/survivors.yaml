- file: run_outputs/letter_flat_20.docx
  changes: [row-repeated]
  reason: A letter may state a right figure twice, so only a judge can tell a slip from emphasis.
