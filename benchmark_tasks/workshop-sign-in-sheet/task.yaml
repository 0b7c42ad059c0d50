schema_version: "0.1"
task_name: Make a sign-in sheet, after asking for which workshop
domain: art
tags: [conversation, simulated-user, vague-request]

agent:
  timeout_sec: 600
