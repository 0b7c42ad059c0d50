- file: run_outputs/UPGRADE.md
  changes: [words-shuffled]
  reason: The wording is free, so only a judge can tell whether the notes read.
- file: run_outputs/UPGRADE.md
  changes: [cells-swapped, row-lost, row-repeated]
  about: "of table 1"
  reason: >-
    The notes may tell what changed in any form and at any depth, so only a judge can weigh a table
    of the differences.
- file: run_outputs/UPGRADE.md
  changes: [section-lost]
  about: The cron job needs no change.
  reason: >-
    The date, the scopes, the credential and the table of changes remain. Only a judge can weigh the
    further steps and warnings.
