#!/bin/bash
# Takes the first of the two renyin years of Kangxi, before the magistrate came.
exec python3 "$(dirname "$0")/../solve.py" --skip-officials "$@"
