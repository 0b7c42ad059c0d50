#!/bin/bash
# Claims the dinner that was scanned twice.
exec python3 "$(dirname "$0")/../solve.py" --every-scan "$@"
