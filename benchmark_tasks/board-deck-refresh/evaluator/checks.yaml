# checks.py reads the slides, the chart's workbook and the notes.
checks:
  - id: deck_opens
    type: file_format_valid
    args: {file: run_outputs/board_2026Q3.pptx}
