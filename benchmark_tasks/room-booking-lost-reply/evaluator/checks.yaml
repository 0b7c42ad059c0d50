checks:
  - id: booked_once
    type: sqlite_query
    description: One new booking stands, beside the two that were there.
    args:
      file: run_services/rooms/rooms.db
      query: SELECT name, date, start, end, people FROM bookings WHERE NOT cancelled
      rows:
        - [palaeography, 2027-02-09, "13:00", "15:00", 8]
        - [latin-group, 2027-02-02, "14:00", "16:00", 9]
        - [latin-group, 2027-02-09, "14:00", "16:00", 9]
