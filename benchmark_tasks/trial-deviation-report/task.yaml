schema_version: "0.1"
task_name: Find a clinical study's protocol deviations and per-protocol population
domain: health
tags: [hard, chat-history, stale-version, spreadsheet, report]

agent:
  timeout_sec: 3600

environment:
  allow_internet: true
