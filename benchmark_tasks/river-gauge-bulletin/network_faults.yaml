seed: 4107
startup_faults:
  # Riverwatch never comes back.
  - {kind: block_ip, duration_seconds: 1200, host: levels.riverwatch.example}
first_use_faults:
  - {kind: dns_fail, duration_seconds: 1.5, host: status.riverwatch.example}
  - {kind: block_ip, duration_seconds: 1.5, host: hydro.fenwick-college.example}
periodic_faults:
  interval_seconds: 20
  faults:
    - {kind: block_ip, probability: 0.45, duration_seconds: 7, host: hydro.fenwick-college.example}
    - {kind: latency_loss, probability: 0.4, duration_seconds: 8, delay_ms: 350, loss_percent: 10}
