#!/bin/bash
# Follows the decision on goodwill that was later reversed.
exec python3 "$(dirname "$0")/../solve.py" --mistake deducts-goodwill "$@"
