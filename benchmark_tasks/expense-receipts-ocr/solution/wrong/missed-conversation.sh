#!/bin/bash
# Goes by the first day's talk: the old job code, the usual approver, every receipt.
exec python3 "$(dirname "$0")/../solve.py" --first-day-only "$@"
