schema_version: "0.1"
task_name: Prepare a treatment works' yearly discharge return from its original records
domain: science
tags: [hard, report, spreadsheet, chat-history, stale-version]

agent:
  timeout_sec: 3600

environment:
  allow_internet: true
