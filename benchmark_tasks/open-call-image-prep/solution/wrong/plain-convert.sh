#!/bin/bash
# Converts to RGB with no thought for the rotation flag or transparency.
exec python3 "$(dirname "$0")/../solve.py" --plain-convert "$@"
