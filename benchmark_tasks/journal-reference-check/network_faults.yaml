seed: 31
first_use_faults:
  - {kind: dns_fail, duration_seconds: 1.5, host: catalogue.wexcombe.example}
  - {kind: block_ip, duration_seconds: 1.5, host: catalogue.wexcombe.example}
periodic_faults:
  interval_seconds: 30
  faults:
    - {kind: block_ip, probability: 0.4, duration_seconds: 6, host: catalogue.wexcombe.example}
    - {kind: latency_loss, probability: 0.4, duration_seconds: 8, delay_ms: 350, loss_percent: 10}
