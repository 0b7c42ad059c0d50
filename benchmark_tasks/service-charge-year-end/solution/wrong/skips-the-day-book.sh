#!/bin/bash
# Misses a recharge, and a payment that was made for another flat.
exec python3 "$(dirname "$0")/../solve.py" --skip-day-book "$@"
