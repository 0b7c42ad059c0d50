schema_version: "0.1"
task_name: 为书法展制作展签和海报
domain: art
tags: [chinese, chat-history, stale-version]

agent:
  timeout_sec: 900
