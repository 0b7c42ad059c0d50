# checks.py tests the figures, and follows the formulas back to the parameters.
checks:
  - id: template_sheets_kept
    type: excel_sheet_exists
    args: {file: run_outputs/报价单.xlsx, required_sheets: [报价单, 参数, 核算]}
