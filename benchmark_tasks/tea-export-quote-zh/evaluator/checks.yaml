# checks.py tests the figures, and follows the formulas back to the parameters.
checks:
  - id: quotation_is_legible
    type: legible
    args: {file: run_outputs/报价单.xlsx, keywords: [万和]}
