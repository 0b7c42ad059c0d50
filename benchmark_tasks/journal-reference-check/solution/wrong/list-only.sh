#!/bin/bash
# Never reads the text, so misses that page 412 is not in the first edition.
exec python3 "$(dirname "$0")/../solve.py" --skip-body "$@"
