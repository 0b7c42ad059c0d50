schema_version: "0.1"
task_name: Check an article's references against a library catalogue
domain: humanities
tags: [bibliography, user-profile, stale-version]

agent:
  timeout_sec: 1200
