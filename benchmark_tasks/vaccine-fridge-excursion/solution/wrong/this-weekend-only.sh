#!/bin/bash
# Leaves out April's power cut, and so keeps the older Pneumovane.
exec python3 "$(dirname "$0")/../solve.py" --forget-april "$@"
