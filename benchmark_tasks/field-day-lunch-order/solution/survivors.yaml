- file: run_logs/answer.md
  changes: [one-figure-changed]
  about: 11 became
  reason: The reply need not say how many people are coming. The order's quantities are checked.
- file: run_logs/answer.md
  changes: [from-wrong-solution]
  about: only-says-so.sh
  reason: That reply is right. The wrong solution's mistake is in order.csv, which is checked.
