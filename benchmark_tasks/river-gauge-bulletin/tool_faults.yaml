seed: 15
tools:
  curl:
    faults:
      - kind: CONNECTION_RESET
        max_injections: 1
        exit_code: 56
        stderr: "curl: (56) Recv failure: Connection reset by peer"
      - {kind: DELAYED_RESPONSE, probability: 0.2, max_injections: 2, delay_seconds: 0.3}
