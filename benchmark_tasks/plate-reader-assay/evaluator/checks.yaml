# The layout is the agent's own, so checks.py finds the figures and follows the formulas.
checks:
  - id: workbook_can_be_read
    type: legible
    args: {file: run_outputs/protein_assay.xlsx}
