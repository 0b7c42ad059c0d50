python3 /solution/sheet.py Bookbinding 2027-03-21 confirmed "waiting list"
