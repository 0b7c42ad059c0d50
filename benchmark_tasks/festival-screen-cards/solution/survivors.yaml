- file: run_outputs/inspection.md
  changes: [one-figure-changed, candidates-listed]
  about: 20 became
  reason: The report need not count the cards, and may count any part of them.
- file: run_outputs/inspection.md
  changes: [cells-swapped]
  about: column 'Note'
  reason: The report need not repeat the box office's notes.
- file: run_outputs/inspection.md
  changes: [cells-swapped]
  about: column 'Status' of table 2
  reason: Why a change was not applied is optional, and in free words. That it was not is checked.
- file: run_outputs/inspection.md
  changes: [cells-swapped]
  about: "'Start: 17:40' and 'Start: 17:50'"
  reason: Both are overtaken times of TL04, so only their optional notes tell the rows apart.
- file: run_outputs/inspection.md
  changes: [cells-swapped]
  about: "'Start: 17:50' and 'Start: 17:40'"
  reason: Both are overtaken times of TL04, so only their optional notes tell the rows apart.
- file: run_outputs/inspection.md
  changes: [row-lost]
  about: "| Overtaken |"
  reason: A short report may give the time that stands for TL04 without each one that it replaced.
- file: run_outputs/inspection.md
  changes: [row-repeated]
  reason: The layout is free, and a right report may name a change more than once.
- file: run_outputs/inspection.md
  changes: [words-shuffled]
  reason: The account of what was checked is in free words, so only a judge can tell if it reads.
- file: run_outputs/inspection.md
  changes: [row-lost]
  about: TL20 | Start
  reason: The list of things to chase still says that the change to TL20 is only proposed.
