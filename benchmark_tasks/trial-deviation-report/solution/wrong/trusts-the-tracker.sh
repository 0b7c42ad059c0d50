#!/bin/bash
# Takes the date of Dunmarrow's letter as the start of the amendment there.
exec python3 "$(dirname "$0")/../solve.py" --trust-tracker "$@"
