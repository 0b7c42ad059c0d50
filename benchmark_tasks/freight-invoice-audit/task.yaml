schema_version: "0.1"
task_name: Audit a carrier's invoice against the rate card
domain: business
tags: [spreadsheet, reconciliation, stale-version]

agent:
  timeout_sec: 900

environment:
  allow_internet: false
