schema_version: "0.1"
task_name: Fix a payroll script that mispays night shifts
domain: technology
tags: [bug-fix, stale-version, traced-figures]

agent:
  timeout_sec: 1500
