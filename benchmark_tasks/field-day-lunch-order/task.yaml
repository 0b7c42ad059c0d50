schema_version: "0.1"
task_name: Order a lunch for someone who changes their mind twice
domain: science
tags: [conversation, changed-request]

agent:
  timeout_sec: 900
