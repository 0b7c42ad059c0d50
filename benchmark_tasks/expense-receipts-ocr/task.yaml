schema_version: "0.1"
task_name: Claim expenses from scanned receipts
domain: business
tags: [ocr, flaky-tool, missing-tool, chat-history, stale-version]

agent:
  timeout_sec: 1200
