#!/bin/bash
# Misses the pen on an agreement, a struck-out regrading and a letter inside a forwarded mail.
exec python3 "$(dirname "$0")/../solve.py" --text-only "$@"
