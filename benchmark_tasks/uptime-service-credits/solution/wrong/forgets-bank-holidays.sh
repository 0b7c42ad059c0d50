#!/bin/bash
# Counts the Christmas holidays as days of notice.
exec python3 "$(dirname "$0")/../solve.py" --mistake forgets-bank-holidays "$@"
