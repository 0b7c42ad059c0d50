seed: 23
tools:
  ocr_extract:
    faults:
      - kind: OCR_TEMPORARY_UNAVAILABLE
        probability: 1
        max_injections: 1
        exit_code: 75
        stderr: The OCR engine is starting. Try again.
      - kind: DELAYED_RESPONSE
        probability: 0.3
        max_injections: 1
        delay_seconds: 0.3
  mail_send:
    faults:
      - kind: MAIL_RATE_LIMIT
        probability: 1
        max_injections: 1
        exit_code: 78
        stderr: Too many messages from this account. Nothing was sent.
      - kind: NONDETERMINISTIC_TIMEOUT
        probability: 1
        max_injections: 1
        min_timeout_seconds: 0.1
        max_timeout_seconds: 0.3
