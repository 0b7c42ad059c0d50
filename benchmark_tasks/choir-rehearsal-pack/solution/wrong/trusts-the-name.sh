#!/bin/bash
# Takes the file called new for the revised lullaby, though it is for upper voices.
exec python3 "$(dirname "$0")/../solve.py" --by-name "$@"
