# checks.py runs the script against a stand-in for the API.
checks:
  - id: notes_give_the_last_day_of_v2
    description: The guide and the September changelog entry both give later dates.
    type: regex
    args: {file: run_outputs/UPGRADE.md, pattern: '2027[-‐‑–]02[-‐‑–]15'}
  - id: notes_give_both_scopes
    type: contain
    args: {file: run_outputs/UPGRADE.md, keywords: ["shipments:read", "charges:read"]}
