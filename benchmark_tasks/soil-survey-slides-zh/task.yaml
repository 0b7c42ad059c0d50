schema_version: "0.1"
task_name: 用土壤检测数据做组会汇报
domain: science
tags: [slides, chinese, user-profile, stale-version]

agent:
  timeout_sec: 1200
