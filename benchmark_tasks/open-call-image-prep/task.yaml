schema_version: "0.1"
task_name: Prepare a printmaker's pictures for an open call
domain: art
tags: [web, images, stale-version]

agent:
  timeout_sec: 900
