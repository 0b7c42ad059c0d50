# checks.py tests the lines of the claim and the mail.
checks:
  - id: claim_can_be_read
    type: legible
    args: {file: run_outputs/claim.xlsx, keywords: [Vasko]}
