#!/bin/bash
# Takes the last day of v2 from the page named migration guide, which describes the beta.
exec python3 "$(dirname "$0")/../solve.py" --date-from-guide "$@"
