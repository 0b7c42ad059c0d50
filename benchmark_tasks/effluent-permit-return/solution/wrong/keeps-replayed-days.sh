#!/bin/bash
# Takes the days that the logger repeated as measured.
exec python3 "$(dirname "$0")/../solve.py" --mistake keeps-replayed-days "$@"
