#!/bin/bash
# Misses the new opening day, the larger titles and the lender who wants no credit.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
