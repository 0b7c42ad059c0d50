schema_version: "0.1"
task_name: Decide which vaccines survive a warm fridge
domain: health
tags: [report, stale-version]

agent:
  timeout_sec: 1200
