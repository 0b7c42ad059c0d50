#!/bin/bash
# Sees no entry dated that night, and books over the weekly purge.
exec python3 "$(dirname "$0")/../solve.py" --skip-calendar "$@"
