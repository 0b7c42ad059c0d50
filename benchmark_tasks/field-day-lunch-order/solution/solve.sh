python3 /solution/order.py green_fork Noor
