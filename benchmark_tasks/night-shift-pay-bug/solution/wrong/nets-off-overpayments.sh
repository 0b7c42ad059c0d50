#!/bin/bash
# Sets overpaid Sunday nights against the arrears, as the old edition did.
exec python3 "$(dirname "$0")/../solve.py" --net "$@"
