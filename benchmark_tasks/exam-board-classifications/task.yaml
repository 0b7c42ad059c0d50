schema_version: "0.1"
task_name: Classify a history department's degrees for its examination board
domain: humanities
tags: [hard, chat-history, stale-version, spreadsheet, report]

agent:
  timeout_sec: 3600

environment:
  allow_internet: true
