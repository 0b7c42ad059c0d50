# checks.py reads the table of batches.
checks:
  - id: peak_of_the_buffered_probe
    type: regex
    args: {file: run_outputs/incident_report.docx, pattern: '(?<![\d.])17[.,]60?(?!\d)'}
  - id: cost_of_the_discarded_stock
    type: number_near
    args: {file: run_outputs/incident_report.docx, value: 1378.6, tolerance: 0.5}
  - id: cites_each_maker
    type: contain
    args:
      file: run_outputs/incident_report.docx
      keywords: [corvane.example, haldenrusk.example, lumera.example]
