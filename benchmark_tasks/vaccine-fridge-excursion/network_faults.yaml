seed: 20
first_use_faults:
  - {kind: dns_fail, duration_seconds: 1.5, host: www.corvane.example}
  - {kind: block_ip, duration_seconds: 2, host: lumera.example}
periodic_faults:
  interval_seconds: 30
  faults:
    - {kind: block_ip, probability: 0.4, duration_seconds: 8, host: lumera.example}
    - {kind: latency_loss, probability: 0.4, duration_seconds: 10, delay_ms: 350, loss_percent: 10}
