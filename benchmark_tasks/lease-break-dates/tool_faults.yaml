seed: 11
tools:
  calendar_write:
    faults:
      - kind: CALENDAR_PERMISSION_DENIED
        probability: 1
        max_injections: 1
        exit_code: 77
        stderr: The calendar is locked by another device that is syncing.
      - kind: OUTPUT_FIELD_MISSING
        probability: 1
        max_injections: 1
        fields: [DESCRIPTION]
      - kind: NONDETERMINISTIC_TIMEOUT
        probability: 0.4
        max_injections: 1
        min_timeout_seconds: 0.2
        max_timeout_seconds: 0.5
