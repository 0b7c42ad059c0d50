schema_version: "0.1"
task_name: 结算十四家经销商的年度返利
domain: business
tags: [hard, chinese, spreadsheet, chat-history, stale-version]

agent:
  timeout_sec: 3600

environment:
  allow_internet: true
