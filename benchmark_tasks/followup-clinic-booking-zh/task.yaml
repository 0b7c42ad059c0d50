schema_version: "0.1"
task_name: 为逾期的慢病居民预约随访门诊
domain: health
tags: [chinese, calendar, spreadsheet, user-profile, stale-version, flaky-tool]

agent:
  timeout_sec: 1200
