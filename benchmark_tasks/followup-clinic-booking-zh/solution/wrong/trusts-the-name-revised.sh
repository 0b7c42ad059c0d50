#!/bin/bash
# Follows the rules named 修订版, which are the repealed ones of 2024.
exec python3 "$(dirname "$0")/../solve.py" --edition 修订版 "$@"
