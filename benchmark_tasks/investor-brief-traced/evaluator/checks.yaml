# checks.py reads the source table and the prose.
checks:
  - id: brief_opens
    type: file_format_valid
    args: {file: run_outputs/investor_brief.docx}
