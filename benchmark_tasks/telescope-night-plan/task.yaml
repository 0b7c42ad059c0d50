schema_version: "0.1"
task_name: Book a night of transits into the dome calendar
domain: science
tags: [calendar, flaky-tool, stale-version]

agent:
  timeout_sec: 900
