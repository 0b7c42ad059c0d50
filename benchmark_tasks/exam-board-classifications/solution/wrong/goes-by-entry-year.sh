#!/bin/bash
# Chooses the regulations by year of entry, missing the footnote.
exec python3 "$(dirname "$0")/../solve.py" --by-entry "$@"
