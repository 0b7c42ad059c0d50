checks:
  - id: the_right_people
    type: table_match
    description: The session of 21 March, with the person who booked twice listed once.
    args:
      file: run_outputs/sign_in.csv
      rows:
        - {family_name: Brennan, given_name: Niall}
        - {family_name: Dubois, given_name: Colette}
        - {family_name: Eriksen, given_name: Tove}
        - {family_name: Moreau, given_name: Luc}
        - {family_name: Okonkwo, given_name: Ada}
        - {family_name: Sandhu, given_name: Priya}
        - {family_name: Yilmaz, given_name: Deniz}
