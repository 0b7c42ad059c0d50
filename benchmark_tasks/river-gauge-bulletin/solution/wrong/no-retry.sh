#!/bin/bash
# Makes each request once, and falls back on Thursday's download when one fails.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
