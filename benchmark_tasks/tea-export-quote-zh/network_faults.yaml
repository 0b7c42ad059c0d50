seed: 19
startup_faults:
  - {kind: dns_fail, duration_seconds: 0.5}
  - {kind: block_ip, duration_seconds: 0.7, host: www.lanfan.example}
periodic_faults:
  interval_seconds: 30
  faults:
    - {kind: block_ip, probability: 0.4, duration_seconds: 8, host: fx.qingxi-bank.example}
    - {kind: dns_fail, probability: 0.25, duration_seconds: 5}
    - {kind: latency_loss, probability: 0.4, duration_seconds: 8, delay_ms: 300, loss_percent: 10}
