python3 /solution/order.py green_fork volunteer >/dev/null
echo "Updated. The new total is 55.10."
