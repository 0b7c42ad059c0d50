schema_version: "0.1"
task_name: Put the lease break deadlines in the calendar
domain: business
tags: [calendar, flaky-tool, stale-version]

agent:
  timeout_sec: 900
