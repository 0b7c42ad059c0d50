# checks.py tests the lines of the claim and the mail.
checks:
  - id: claim_opens
    type: file_format_valid
    args: {file: run_outputs/claim.xlsx}
