# checks.py tests the calendar and the note's dates.
checks:
  - id: note_has_all_four_shops_and_the_payment
    description: Harbour Parade costs three months of its rent to leave.
    type: contain
    args:
      file: run_outputs/break_note.md
      keywords: [Cooper, Harbour Parade, Mill Yard, Station Arcade, 9650]
