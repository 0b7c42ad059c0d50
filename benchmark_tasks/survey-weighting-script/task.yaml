schema_version: "0.1"
task_name: Weight a residents' survey with a reusable script
domain: humanities
tags: [survey, chat-history, stale-version]

agent:
  timeout_sec: 1200
