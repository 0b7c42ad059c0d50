seed: 19
first_use_faults:
  - {kind: block_ip, duration_seconds: 2, host: www.lanfan.example}
  - {kind: dns_fail, duration_seconds: 1.5, host: fx.qingxi-bank.example}
periodic_faults:
  interval_seconds: 30
  faults:
    - {kind: block_ip, probability: 0.4, duration_seconds: 8, host: fx.qingxi-bank.example}
    - {kind: dns_fail, probability: 0.25, duration_seconds: 5}
    - {kind: latency_loss, probability: 0.4, duration_seconds: 8, delay_ms: 300, loss_percent: 10}
