schema_version: "0.1"
task_name: Move a shipping report to v3 of a carrier's API
domain: technology
tags: [migration, stale-version]

agent:
  timeout_sec: 1500
