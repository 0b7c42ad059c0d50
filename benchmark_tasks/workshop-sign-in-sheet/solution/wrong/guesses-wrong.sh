python3 /solution/sheet.py Bookbinding 2027-03-14 confirmed
