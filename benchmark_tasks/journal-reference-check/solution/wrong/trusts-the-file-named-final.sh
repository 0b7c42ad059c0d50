#!/bin/bash
# Checks the manuscript named FINAL, which is the one first submitted.
exec python3 "$(dirname "$0")/../solve.py" --version FINAL "$@"
