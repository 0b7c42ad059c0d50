schema_version: "0.1"
task_name: Recommend a freezer from three quotations
domain: science
tags: [report, chat-history, user-profile, stale-version]

agent:
  timeout_sec: 900

environment:
  allow_internet: false
