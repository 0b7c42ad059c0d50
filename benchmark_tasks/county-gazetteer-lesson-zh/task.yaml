schema_version: "0.1"
task_name: 校勘县志摘录并补完乡土史课件
domain: humanities
tags: [chinese, slides, collation]

agent:
  timeout_sec: 1200
