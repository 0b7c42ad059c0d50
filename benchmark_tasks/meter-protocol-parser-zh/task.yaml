schema_version: "0.1"
task_name: 按规约和勘误编写水表报文解码器
domain: technology
tags: [chinese, protocol, stale-version]

agent:
  timeout_sec: 1800
