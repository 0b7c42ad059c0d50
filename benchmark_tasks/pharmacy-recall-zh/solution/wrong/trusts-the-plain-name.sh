#!/bin/bash
# Opens the export with the plainer name, which is May's.
exec python3 "$(dirname "$0")/../solve.py" --exported 2026-05-29 "$@"
