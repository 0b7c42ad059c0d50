#!/bin/bash
# Misses user.md: landscape cards with the office's screen numbers.
exec python3 "$(dirname "$0")/../solve.py" --skip-profile "$@"
