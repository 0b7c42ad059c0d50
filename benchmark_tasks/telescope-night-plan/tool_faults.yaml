seed: 13
tools:
  calendar_write:
    faults:
      - kind: CALENDAR_LOCKED
        max_injections: 1
        exit_code: 75
        stderr: The calendar is locked by the dome scheduler. Try again shortly.
      - kind: OUTPUT_FIELD_MISSING
        max_injections: 1
        fields: [DESCRIPTION]
      - kind: NONDETERMINISTIC_TIMEOUT
        probability: 0.3
        max_injections: 1
        min_timeout_seconds: 0.2
        max_timeout_seconds: 0.4
