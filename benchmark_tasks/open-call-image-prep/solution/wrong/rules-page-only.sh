#!/bin/bash
# Follows the rules page and misses the corrections in the FAQ.
exec python3 "$(dirname "$0")/../solve.py" --skip-faq "$@"
