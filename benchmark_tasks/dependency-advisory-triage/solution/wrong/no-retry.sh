#!/bin/bash
# Asks the site once, and takes its silence to mean that there are no advisories.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
