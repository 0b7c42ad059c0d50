#!/bin/bash
# Adds up every charge, as the guide says, although one line is now VAT.
exec python3 "$(dirname "$0")/../solve.py" --sum-all-charges "$@"
