#!/bin/bash
# Reads only the letter named final, and so books the night that was given away.
exec python3 "$(dirname "$0")/../solve.py" --award-only "$@"
