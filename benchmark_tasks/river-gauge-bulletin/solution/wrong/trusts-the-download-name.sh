#!/bin/bash
# Uses the download named for 9 to 15 February, which is provisional and stops on Thursday.
exec python3 "$(dirname "$0")/../solve.py" --local-copy "$@"
