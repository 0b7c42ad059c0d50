#!/bin/bash
# Reads the tariff but not the notice of a congestion surcharge.
exec python3 "$(dirname "$0")/../solve.py" --no-surcharge "$@"
