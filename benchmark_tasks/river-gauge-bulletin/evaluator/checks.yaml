# checks.py tests the bulletin and the hydrograph.
checks:
  - id: archive_has_the_usable_readings
    description: The whole week in metres, with the estimated readings and without the flagged ones.
    type: table_match
    args:
      file: run_outputs/levels.csv
      expected_file: evaluator/gold_levels.csv
      tolerance: {level_m: 0.006}
