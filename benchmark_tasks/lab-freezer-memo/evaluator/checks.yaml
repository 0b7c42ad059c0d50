# checks.py tests the rules in user.md, and which freezer is ruled out.
checks:
  - id: five_year_costs
    description: All three totals use the new tariff, and Ashby's uses the revised quotation.
    type: labelled_value
    args:
      file: run_outputs/freezer_memo.docx
      values:
        - {label: [Boreal, Ashby], value: 15259}
        - {label: [Glacia, Calder], value: 15870}
        - {label: [Tundra, Northmere], value: 14400}
  - id: saving
    description: It may be put as what the Boreal saves or as what the Glacia costs more.
    type: labelled_value
    args:
      file: run_outputs/freezer_memo.docx
      values:
        - {label: [Boreal, Ashby, Glacia, Calder, save, saving, cheaper, less], value: 611}
  - id: nothing_superseded
    description: Neither Ashby's first price nor a total from it or from the old tariff appears.
    type: not_contain
    args:
      file: run_outputs/freezer_memo.docx
      keywords: [11480, 11900, 17229, 16170, 16171, 13305, 14200, 14201, 14227, 14228]
