#!/bin/bash
# Asks for each page once, and guesses the rules when the site does not answer.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
