# checks.py tests the cards.
checks:
  - id: report_covers_changes_and_loose_ends
    description: It names each slot with an entry in Changes, and the one with no certificate.
    type: contain
    args:
      file: run_outputs/inspection.md
      keywords: [TL03, TL04, TL05, TL08, TL09, TL10, TL12, TL15, TL17, TL20]
