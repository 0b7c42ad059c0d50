schema_version: "0.1"
task_name: Write a blameless postmortem from logs in four time zones
domain: technology
tags: [report, chat-history, stale-version, traced-figures]

agent:
  timeout_sec: 1500
