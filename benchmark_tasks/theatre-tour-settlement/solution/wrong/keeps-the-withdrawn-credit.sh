#!/bin/bash
# Stops reading Farrowgate's thread at the first credit.
exec python3 "$(dirname "$0")/../solve.py" --whole-credit "$@"
