schema_version: "0.1"
task_name: 核定巡展第三站的展品、保险价值和换展日期
domain: humanities
tags: [hard, chinese, spreadsheet, slides, chat-history, stale-version]

agent:
  timeout_sec: 3600

environment:
  allow_internet: true
