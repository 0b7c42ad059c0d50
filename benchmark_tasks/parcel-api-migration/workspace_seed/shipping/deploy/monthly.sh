#!/bin/bash
# Run by cron at 05:10 on the 1st, on the warehouse server.
set -euo pipefail
set -a; . /etc/ottervale/carriage.env; set +a
last=$(date -d "$(date +%Y-%m-01) -1 day" +%F)
python3 /srv/shipping/carriage_report.py "${last%-*}-01" "$last" > "/srv/accounts/carriage_${last%-*}.csv"
