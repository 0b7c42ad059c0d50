- file: run_logs/answer.md
  changes: [figures-changed, figures-swapped, candidates-listed]
  about: "14:00 became"
  reason: >-
    Only the room and the reference are asked for. A reply need not repeat the date and hours, and
    may mention those of other bookings, so the booking's own are checked in the service.
