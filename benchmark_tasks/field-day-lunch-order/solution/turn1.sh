python3 /solution/order.py harbour_deli
