#!/bin/bash
# Gives other funds' median as this fund's target net IRR.
exec python3 "$(dirname "$0")/../solve.py" --borrow-irr "$@"
