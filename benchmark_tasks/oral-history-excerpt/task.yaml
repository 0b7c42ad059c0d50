schema_version: "0.1"
task_name: Cut a gallery excerpt from an oral history interview
domain: humanities
tags: [audio, chat-history, stale-version]

agent:
  timeout_sec: 1200
