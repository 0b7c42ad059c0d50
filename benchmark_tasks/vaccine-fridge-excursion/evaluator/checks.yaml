# checks.py reads the table of batches, and the account of the excursion.
checks:
  - id: cost_of_the_discarded_stock
    type: labelled_value
    args:
      file: run_outputs/incident_report.docx
      values:
        - label: [cost, total, value, worth, loss, lost, wast, discard, throw, write off, GBP, £]
          value: 1378.6
          tolerance: 0.5
  - id: cites_each_maker_on_paper
    type: legible
    args:
      file: run_outputs/incident_report.docx
      keywords: [corvane.example, haldenrusk.example, lumera.example]
