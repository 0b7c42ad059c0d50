schema_version: "0.1"
task_name: Roll the board deck forward a quarter
domain: business
tags: [slides, user-profile, stale-version]

agent:
  timeout_sec: 1200
