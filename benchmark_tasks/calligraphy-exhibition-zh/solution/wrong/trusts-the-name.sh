#!/bin/bash
# Follows the rules whose name says revised, which are the repealed ones of 2021.
exec python3 "$(dirname "$0")/../solve.py" --rules 修订版 "$@"
