#!/bin/bash
# Takes the heron's newest photograph, which is named FINAL but shows an earlier state.
exec python3 "$(dirname "$0")/../solve.py" --any-state "$@"
