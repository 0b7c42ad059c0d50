#!/bin/bash
# Misses the ink on an invoice and the tracked change in the meeting notes.
exec python3 "$(dirname "$0")/../solve.py" --text-only "$@"
