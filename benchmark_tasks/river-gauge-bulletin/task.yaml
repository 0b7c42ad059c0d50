schema_version: "0.1"
task_name: Write a river bulletin while the gauge service is down
domain: science
tags: [report, failing-source, flaky-tool, stale-version]

agent:
  timeout_sec: 1200
