checks:
  - id: refunds_by_the_policy
    type: sqlite_query
    description: The tent in full, and the used stove less its fee.
    args:
      file: run_services/shop/shop.db
      query: SELECT line, round(sum(amount), 2) FROM refunds GROUP BY line
      rows: [[1, 189.00], [2, 54.40]]
