# checks.py reads the source table and the prose.
checks:
  - id: brief_is_legible
    type: legible
    args: {file: run_outputs/investor_brief.docx}
