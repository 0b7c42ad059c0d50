checks:
  - id: the_last_wish
    type: table_match
    description: Green Fork, with the volunteers and without Noor.
    args:
      file: run_outputs/order.csv
      ignore_case: true
      tolerance: 0.001
      rows:
        - {item: Chicken wrap, quantity: 5, line_total: 23.00}
        - {item: Egg sandwich, quantity: 2, line_total: 9.80}
        - {item: Tuna rice box, quantity: 2, line_total: 10.80}
        - {item: Falafel wrap, quantity: 2, line_total: 11.50}
