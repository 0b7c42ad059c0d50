schema_version: "0.1"
task_name: Make a timed audio track for home exercises
domain: health
tags: [audio, chat-history, stale-version]

agent:
  timeout_sec: 1200
