#!/bin/bash
# Picks the newest report under her surname, which is another patient's.
exec python3 "$(dirname "$0")/../solve.py" --by-name "$@"
