schema_version: "0.1"
task_name: Work up a protein assay in a live workbook
domain: science
tags: [spreadsheet, chat-history, stale-version]

agent:
  timeout_sec: 1200
