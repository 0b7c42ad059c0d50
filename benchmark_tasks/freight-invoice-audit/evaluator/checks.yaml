# checks.py tests the rows of the Disputes sheet, which may come in any order.
checks:
  - id: invoice_total
    type: excel_cell_value
    args:
      file: run_outputs/freight_audit.xlsx
      matches: [{sheet: Summary, row: 1, col: 2, value: 554.75}]
  - id: disputed_line_count
    type: excel_cell_value
    args:
      file: run_outputs/freight_audit.xlsx
      matches: [{sheet: Summary, row: 2, col: 2, value: 6}]
  - id: total_claimed
    description: The claim uses the 2026 rates and does not net off the undercharge.
    type: excel_cell_value
    args:
      file: run_outputs/freight_audit.xlsx
      matches: [{sheet: Summary, row: 3, col: 2, value: 79.25}]
