#!/bin/bash
# Follows the first recall letter, which the maker withdrew.
exec python3 "$(dirname "$0")/../solve.py" --first-letter "$@"
