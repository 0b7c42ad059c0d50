python3 /solution/book.py give-up
