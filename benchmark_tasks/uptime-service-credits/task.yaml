schema_version: "0.1"
task_name: Work out a quarter's service credits from probe logs and contracts
domain: technology
tags: [hard, report, spreadsheet, chat-history, stale-version]

agent:
  timeout_sec: 3600

environment:
  allow_internet: true
