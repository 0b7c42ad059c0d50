# checks.py tests the rules in user.md.
checks:
  - id: memo_opens
    type: file_format_valid
    args: {file: run_outputs/freezer_memo.docx}
  - id: five_year_costs
    description: All three totals use the new tariff, and Ashby's uses the revised quotation.
    type: contain
    args: {file: run_outputs/freezer_memo.docx, keywords: [14400, 15259, 15870]}
  - id: saving
    type: contain
    args: {file: run_outputs/freezer_memo.docx, keywords: [611]}
  - id: too_wide_for_the_measured_door
    type: contain
    args: {file: run_outputs/freezer_memo.docx, keywords: [915, 860]}
  - id: nothing_superseded
    description: Neither Ashby's first price nor a total from it or from the old tariff appears.
    type: not_contain
    args:
      file: run_outputs/freezer_memo.docx
      keywords: [11480, 17229, 13305, 14201, 14228]
