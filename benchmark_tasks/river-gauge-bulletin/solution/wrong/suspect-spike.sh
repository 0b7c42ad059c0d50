#!/bin/bash
# Keeps the readings flagged as suspect, and so reports a false peak.
exec python3 "$(dirname "$0")/../solve.py" --flags GEX "$@"
