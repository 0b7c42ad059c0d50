- file: run_outputs/emails/*.eml
  changes: [one-figure-changed]
  about: 12 became
  reason: The refusal need not repeat the dates that were asked for. The log's are checked.
- file: run_outputs/emails/*.eml
  changes: [section-lost]
  about: Your shifts on both days
  reason: What follows the reason is courtesy, in free words, which only a judge can weigh.
- file: run_outputs/emails/*.eml
  changes: [words-shuffled]
  reason: The mail's wording is free, so only a judge can tell whether it reads.
- file: run_outputs/heron_rota_march.xlsx
  changes: [cells-swapped]
  about: column 'Note'
  reason: The procedure asks for no note, and one may say anything.
- file: run_outputs/heron_rota_march.xlsx
  changes: [one-figure-changed]
  about: 9.5 became
  reason: The log need not give the hours of rest. The refusal must, and is checked.
