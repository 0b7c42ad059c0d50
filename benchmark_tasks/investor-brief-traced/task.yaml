schema_version: "0.1"
task_name: Write an investor brief with every figure traced
domain: business
tags: [report, traced-figures, stale-version]

agent:
  timeout_sec: 1200
