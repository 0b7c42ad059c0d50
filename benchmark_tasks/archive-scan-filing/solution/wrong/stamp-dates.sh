#!/bin/bash
# Dates letters by the stamp wherever there is one, as the guide of 2016 did.
exec python3 "$(dirname "$0")/../solve.py" --prefer-stamp "$@"
