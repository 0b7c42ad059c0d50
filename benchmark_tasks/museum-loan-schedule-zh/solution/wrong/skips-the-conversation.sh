#!/bin/bash
# Uses book values, sends the stone that stays at home, and rotates on open days.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
