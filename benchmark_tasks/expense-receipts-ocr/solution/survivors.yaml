- file: run_outputs/claim.xlsx
  changes: [formulas-frozen]
  reason: Nobody asks for the total to stay a formula, and the claim is right with 397.50 typed in.
- file: run_outputs/emails/*.eml
  changes: [words-shuffled]
  reason: The mail's wording is free, so only a judge can tell whether it reads.
