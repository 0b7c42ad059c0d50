#!/bin/bash
# Drops the photos of a log entry that was withdrawn.
exec python3 "$(dirname "$0")/../solve.py" --mistake withdrawn "$@"
