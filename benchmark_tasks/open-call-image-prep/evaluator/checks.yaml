# checks.py tests the pictures.
checks:
  - id: list_of_works
    type: table_match
    args:
      file: run_outputs/submission/works.csv
      ignore_case: true
      extra_columns: false
      rows:
        - {file: N0417_01_heron-waiting.jpg, title: "Heron, Waiting", year: 2026, medium: Linocut, height_cm: 52, width_cm: 39}
        - {file: N0417_02_eel-traps-at-dusk.jpg, title: Eel Traps at Dusk, year: 2025, medium: Reduction linocut, height_cm: 60, width_cm: 45}
        - {file: N0417_03_sluice-no-4.jpg, title: Sluice No. 4, year: 2025, medium: Screenprint, height_cm: 42, width_cm: 56}
        - {file: N0417_04_teasel.jpg, title: Teasel, year: 2024, medium: Woodcut, height_cm: 36, width_cm: 36}
        - {file: N0417_05_washland-moon.jpg, title: Washland Moon, year: 2026, medium: Woodcut, height_cm: 33, width_cm: 44}
