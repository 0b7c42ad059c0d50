http_faults:
  - {kind: lost_reply, service: rooms, method: POST, path: "/bookings*", max_injections: 1}
