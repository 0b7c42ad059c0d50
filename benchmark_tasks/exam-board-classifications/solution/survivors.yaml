- file: run_outputs/board_workbook.xlsx
  changes: [cells-swapped]
  about: column 'Note'
  reason: Notes are optional and in free words. Every other column is checked.
