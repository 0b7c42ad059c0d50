#!/bin/bash
# Adds Aldermere's two exports together.
exec python3 "$(dirname "$0")/../solve.py" --count-twice "$@"
