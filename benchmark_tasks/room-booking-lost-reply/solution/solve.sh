python3 /solution/book.py look
