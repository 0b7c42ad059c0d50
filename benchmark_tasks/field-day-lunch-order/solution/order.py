import csv
import sys
from collections import Counter
from decimal import Decimal

menu, *left_out = sys.argv[1:]
with open(f"menus/{menu}.csv") as file:
    mains = [row for row in csv.DictReader(file) if row["course"] == "main"]
prices = {row["item"]: Decimal(row["price"]) for row in mains}
order = Counter()
with open("attendees.csv") as file:
    for person in csv.DictReader(file):
        if not {person["name"], person["role"]} & set(left_out):
            diet = person["diet"].replace("-", "_")
            suited = [row["item"] for row in mains if row.get(diet, "yes") == "yes"]
            order[min(suited, key=prices.get)] += 1
lines = [(item, count, count * prices[item]) for item, count in order.items()]
with open("/outputs/order.csv", "w", newline="") as file:
    csv.writer(file).writerows([("item", "quantity", "line_total"), *lines])
print(f"The order is for {order.total()} people, and comes to {sum(line[2] for line in lines)}.")
