schema_version: "0.1"
task_name: Fill in a referral form and attach its lab report
domain: health
tags: [form, chat-history, stale-version]

agent:
  timeout_sec: 1200
