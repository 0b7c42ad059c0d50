python3 /solution/book.py retry
