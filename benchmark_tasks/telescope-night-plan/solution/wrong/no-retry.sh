#!/bin/bash
# Makes each call once, and so has no predictions to book from.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
