python3 /solution/desk.py pay
