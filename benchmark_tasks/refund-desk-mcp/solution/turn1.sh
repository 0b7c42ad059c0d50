python3 /solution/desk.py offer
