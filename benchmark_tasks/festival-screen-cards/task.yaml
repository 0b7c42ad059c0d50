schema_version: "0.1"
task_name: Make twenty foyer cards for a film festival in eight minutes
domain: art
tags: [time-budget, user-profile, stale-version]

agent:
  timeout_sec: 480
