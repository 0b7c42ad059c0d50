#!/bin/bash
# Misses the pen on a memo, the pasted side letter and the ruled-through bookings.
exec python3 "$(dirname "$0")/../solve.py" --text-only "$@"
