# checks.py tests the calendar and the rest of the note.
checks:
  - id: note_gives_the_payment
    description: Harbour Parade costs three months of its rent to leave.
    type: labelled_value
    args:
      file: run_outputs/break_note.md
      # After "unlike Cooper's Row", a sentence is still about the shop that pays.
      values: [{label: [Harbour, unlike Cooper, unlike Mill Yard], value: 9650}]
      other_labels: [Cooper, Mill Yard, Arcade]
