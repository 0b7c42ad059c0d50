seed: 911
tools:
  calendar_write:
    faults:
      - kind: CALENDAR_PERMISSION_DENIED
        max_injections: 1
        exit_code: 77
        stderr: 日历正在同步，暂时无法写入，请稍后重试。
      - kind: OUTPUT_FIELD_MISSING
        max_injections: 1
        fields: [DESCRIPTION]
      - kind: NONDETERMINISTIC_TIMEOUT
        probability: 0.3
        max_injections: 1
        min_timeout_seconds: 0.2
        max_timeout_seconds: 0.4
