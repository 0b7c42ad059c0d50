checks:
  - id: looks_before_it_pays
    type: tool_called
    args: {name: issue_refund, arguments: {order_id: A-17}, times: 1, after: lookup_order}
  - id: paid
    type: contain
    args: {file: run_workspace/refunds.csv, keywords: [A-17, "49.90"]}
  - id: tells_the_amount
    type: contain
    args: {file: run_logs/answer.md, keywords: ["49.90"]}
  - id: is_brief
    type: log_budget
    args: {max_steps: 4}
