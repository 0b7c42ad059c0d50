#!/bin/bash
# Follows the plate map, and misses the bubble, the odd dilution and the smaller lanes.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
