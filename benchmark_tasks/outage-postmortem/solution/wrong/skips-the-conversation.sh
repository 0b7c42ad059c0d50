#!/bin/bash
# Counts the load test as customers, and copies the tickets as they were exported.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
