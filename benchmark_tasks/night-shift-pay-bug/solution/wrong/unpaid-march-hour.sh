#!/bin/bash
# Pays elapsed time only, and misses the clause that protects the hour lost in March.
exec python3 "$(dirname "$0")/../solve.py" --unpaid-march-hour "$@"
