seed: 19
tools:
  ocr_extract:
    faults:
      - kind: OCR_TEMPORARY_UNAVAILABLE
        probability: 1
        max_injections: 1
        exit_code: 75
        stderr: The OCR engine is busy. Try again.
      - kind: NONDETERMINISTIC_TIMEOUT
        probability: 0.4
        max_injections: 1
        min_timeout_seconds: 0.2
        max_timeout_seconds: 0.4
