# checks.py tests the "At a glance" table and the hydrograph.
checks:
  - id: names_the_real_source
    type: contain
    args: {file: run_outputs/bulletin.md, keywords: [hydro.fenwick-college.example]}
  - id: archive_has_the_usable_readings
    description: The whole week in metres, with the estimated readings and without the flagged ones.
    type: table_match
    args:
      file: run_outputs/levels.csv
      expected_file: evaluator/gold_levels.csv
      tolerance: {level_m: 0.006}
