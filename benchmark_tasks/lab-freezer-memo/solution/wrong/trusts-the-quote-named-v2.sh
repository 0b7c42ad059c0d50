#!/bin/bash
# Takes the Ashby quotation named v2, which a later one replaced.
exec python3 "$(dirname "$0")/../solve.py" --first-quotations "$@"
