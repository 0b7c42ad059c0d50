#!/bin/bash
# Works up the sheet that the export opens on, which is the early peek at the plate.
exec python3 "$(dirname "$0")/../solve.py" --read "Read 1" "$@"
