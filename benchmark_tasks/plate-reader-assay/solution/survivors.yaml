- file: run_outputs/protein_assay.xlsx
  changes: [cells-swapped]
  about: "of the sheet Dilutions"
  reason: >-
    The layout of the workings is free, so only a judge can tell whether their labels are right.
- file: run_outputs/protein_assay.xlsx
  changes: [cells-swapped]
  about: "column 'Standard' of the sheet Curve, 'Vial"
  reason: The standards need no names, and the fit does not use them.
- file: run_outputs/protein_assay.xlsx
  changes: [cells-swapped]
  about: "column 'Note' of the sheet Results"
  reason: Notes are optional and freely worded.
- file: run_outputs/protein_assay.xlsx
  changes: [cells-swapped]
  about: "column 'Dilution used' of the sheet Results"
  reason: Columns to the right of Load are optional.
- file: run_outputs/protein_assay.xlsx
  changes: [one-figure-changed]
  reason: >-
    The wells, the fit and the results are checked. The workings of a dilution or a standard that
    no result uses need not be shown, so only a judge can tell whether they are right.
- file: run_outputs/protein_assay.xlsx
  changes: [row-lost]
  about: "| no' of the sheet Curve"
  reason: A standard outside the linear range need not be worked up.
