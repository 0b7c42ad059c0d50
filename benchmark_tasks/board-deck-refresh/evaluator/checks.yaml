# checks.py reads the slides, the chart's workbook and the notes.
checks:
  - id: deck_can_be_read
    type: legible
    args: {file: run_outputs/board_2026Q3.pptx}
