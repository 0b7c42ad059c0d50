#!/bin/bash
# Takes the cost sheet named 修订版, which ran out in March.
exec python3 "$(dirname "$0")/../solve.py" --costs 出口成本表_修订版.xlsx "$@"
