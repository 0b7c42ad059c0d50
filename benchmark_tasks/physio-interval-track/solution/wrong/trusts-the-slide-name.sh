#!/bin/bash
# Takes the first slide whose title starts with Stage 2, which is hidden and withdrawn.
exec python3 "$(dirname "$0")/../solve.py" --first-slide "$@"
