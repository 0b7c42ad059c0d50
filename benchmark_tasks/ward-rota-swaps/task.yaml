schema_version: "0.1"
task_name: Apply shift swaps to a ward's rota
domain: health
tags: [spreadsheet, email, stale-version, flaky-tool]

agent:
  timeout_sec: 1200

noise:
  exclude: [inbox]
