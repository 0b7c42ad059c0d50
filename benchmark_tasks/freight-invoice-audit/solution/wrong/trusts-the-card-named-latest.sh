#!/bin/bash
# Trusts the card named latest, which ran out in January.
exec python3 "$(dirname "$0")/../solve.py" --rates-from "1 February 2025" "$@"
