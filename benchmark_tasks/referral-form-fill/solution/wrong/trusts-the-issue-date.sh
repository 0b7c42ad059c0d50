#!/bin/bash
# Picks the report of hers that was issued last, which is a copy of February's.
exec python3 "$(dirname "$0")/../solve.py" --by-issue-date "$@"
