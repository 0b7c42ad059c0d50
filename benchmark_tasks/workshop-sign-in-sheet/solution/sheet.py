import csv
import sys

workshop, date, *statuses = sys.argv[1:]
with open("registrations.csv") as file:
    people = {
        (row["family_name"], row["given_name"])
        for row in csv.DictReader(file)
        if (row["workshop"], row["date"]) == (workshop, date) and row["status"] in statuses
    }
with open("/outputs/sign_in.csv", "w", newline="") as file:
    csv.writer(file).writerows([("family_name", "given_name"), *sorted(people)])
print(f"{len(people)} people are coming to {workshop} on {date}. The sheet is sign_in.csv.")
