#!/bin/bash
# Misses the rate card's note on volumetric weight.
exec python3 "$(dirname "$0")/../solve.py" --scale-weight-only "$@"
