# checks.py tests the chart, the table and the group's rules.
checks:
  - id: deck_opens
    type: file_format_valid
    args: {file: run_outputs/组会汇报.pptx}
  - id: mean_cadmium
    description: Non-detects count as half the detection limit, and two re-tests replace first results.
    type: contain
    args: {file: run_outputs/组会汇报.pptx, keywords: [0.303]}
  - id: no_village_is_named
    type: not_contain
    args: {file: run_outputs/组会汇报.pptx, keywords: [苇荡坞, 鹭栖畈, 砚石坳, 桐荫埠]}
