schema_version: "0.1"
task_name: Settle a theatre tour with its venues and royalty holders
domain: art
tags: [hard, spreadsheet, report, calendar, chat-history, stale-version]

agent:
  timeout_sec: 3600

environment:
  allow_internet: true
