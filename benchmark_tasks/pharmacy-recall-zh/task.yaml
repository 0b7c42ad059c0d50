schema_version: "0.1"
task_name: 药房月末下架清单与召回通知
domain: health
tags: [chinese, csv, gbk, stale-version]

agent:
  timeout_sec: 900

environment:
  allow_internet: false
