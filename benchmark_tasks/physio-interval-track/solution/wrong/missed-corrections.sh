#!/bin/bash
# Goes by what was said first: the wrong knee, and 25 seconds of sit to stand.
exec python3 "$(dirname "$0")/../solve.py" --first-said "$@"
