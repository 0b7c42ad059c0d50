persona: A tutor at a craft studio, who is busy and writes short messages.
goal: A sign-in sheet for the one session that I teach, and to be told how many are coming.
knows:
  - I teach bookbinding.
  - There are two bookbinding sessions. Mine is the one on 21 March, and a colleague has the other.
  - People on the waiting list and people who cancelled are not coming.
max_turns: 6
