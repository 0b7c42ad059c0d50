# checks.py tests the chart, the table and the group's rules.
checks:
  - id: deck_is_legible
    type: legible
    args: {file: run_outputs/组会汇报.pptx}
  - id: mean_cadmium
    description: Non-detects count as half the detection limit, and two re-tests replace first results.
    type: labelled_value
    args:
      file: run_outputs/组会汇报.pptx
      values:
        # The unit too, as a large figure may stand some lines from its caption.
        - {label: [平均, 均值, mg/kg], value: 0.303}
  - id: no_village_is_named
    type: not_contain
    args: {file: run_outputs/组会汇报.pptx, keywords: [苇荡坞, 鹭栖畈, 砚石坳, 桐荫埠]}
