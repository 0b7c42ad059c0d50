seed: 31
first_use_faults:
  - {kind: dns_fail, duration_seconds: 1.5, host: printopen.example.org}
  - {kind: block_ip, duration_seconds: 1.5, host: printopen.example.org}
periodic_faults:
  interval_seconds: 40
  faults:
    - {kind: dns_fail, probability: 0.3, duration_seconds: 5}
    - {kind: latency_loss, probability: 0.45, duration_seconds: 10, delay_ms: 300, loss_percent: 10}
