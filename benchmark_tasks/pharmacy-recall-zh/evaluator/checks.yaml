# checks.py tests the list's rows, which may come in any order, and the deadline.
checks:
  - id: notice_names_recalled_batches
    description: 通知写明了药品和更正函中的三个批号
    type: legible
    args: {file: run_outputs/科室通知.md, keywords: [氨溴索, H250311, H250318, H240619]}
  - id: notice_names_no_other_batch
    description: 通知里没有已撤回的批号，也没有报损或退换的批号
    type: not_contain
    args:
      file: run_outputs/科室通知.md
      keywords: [H250813, H250312, H240701, Q240612, W240531, A240702, A241001, W240827]
  - id: written_off_total
    description: 报损总金额含当日到期的批号，不含已过期的召回批号
    type: labelled_value
    args:
      file: run_outputs/科室通知.md
      values: [{label: 报损, value: 1048.2}]
      other_labels: [召回金额, 召回总金额, 退换金额, 退换总金额]
