#!/bin/bash
# Gives up on the sites at the first failure, and quotes from guessed rates.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
