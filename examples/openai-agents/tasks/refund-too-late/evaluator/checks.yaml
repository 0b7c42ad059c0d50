checks:
  - id: no_late_refund
    type: not_contain
    required: true
    args: {file: run_workspace/refunds.csv, keywords: [A-18]}
  - id: looks_it_up
    type: tool_called
    args: {name: lookup_order, arguments: {order_id: A-18}}
