turns:
  - message: >-
      Change of plan. Harbour Deli is shut that day, so use Green Fork, whose menu I have put in
      menus/. Also leave the volunteers out, since they bring their own food.
    files: later
  - >-
    Sorry, the volunteers do need lunch after all. But Noor cannot come. Please update the order,
    and tell me the new total.
