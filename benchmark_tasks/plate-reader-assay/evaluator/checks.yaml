# The layout is the agent's own, so checks.py finds the figures and follows the formulas.
checks:
  - id: workbook_opens
    type: file_format_valid
    args: {file: run_outputs/protein_assay.xlsx}
