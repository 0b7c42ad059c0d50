schema_version: "0.1"
task_name: 给老客户做一份带公式的茶叶出口报价单
domain: business
tags: [chinese, spreadsheet, chat-history, stale-version]

agent:
  timeout_sec: 1200
