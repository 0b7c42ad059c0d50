#!/bin/bash
# Counts pages from the file's cover, not by the numbers printed on the music.
exec python3 "$(dirname "$0")/../solve.py" --by-position "$@"
