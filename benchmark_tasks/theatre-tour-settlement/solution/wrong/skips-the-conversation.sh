#!/bin/bash
# Pays on the due dates, and ignores the director's waiver.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
