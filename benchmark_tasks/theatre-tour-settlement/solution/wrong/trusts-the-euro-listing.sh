#!/bin/bash
# Counts the week that Carrigmoyle exported twice.
exec python3 "$(dirname "$0")/../solve.py" --trust-the-listing "$@"
