#!/bin/bash
# Counts an unanswered call and a missed visit as follow-ups.
exec python3 "$(dirname "$0")/../solve.py" --count-attempts "$@"
