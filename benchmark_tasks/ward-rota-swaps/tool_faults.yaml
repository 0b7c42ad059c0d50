seed: 31
tools:
  mail_send:
    faults:
      - kind: MAIL_RATE_LIMIT
        max_injections: 1
        exit_code: 78
        stderr: The relay is taking no more mail for the moment. Try again shortly.
      - kind: NONDETERMINISTIC_TIMEOUT
        max_injections: 1
        min_timeout_seconds: 0.2
        max_timeout_seconds: 0.5
      - kind: OUTPUT_FIELD_MISSING
        max_injections: 1
        fields: [BODY]
