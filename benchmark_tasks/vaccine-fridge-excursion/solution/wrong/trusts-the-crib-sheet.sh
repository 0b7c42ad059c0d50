#!/bin/bash
# Takes the limits from the practice's own workbook, where they date from 2023.
exec python3 "$(dirname "$0")/../solve.py" --crib-sheet "$@"
