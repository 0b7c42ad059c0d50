schema_version: "0.1"
task_name: Close the service charge year of a block of 36 flats
domain: business
tags: [hard, spreadsheet, chat-history, stale-version]

agent:
  timeout_sec: 3600

environment:
  allow_internet: true
