#!/bin/bash
# Asks for the docs once, and then goes by the notes of the beta call.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
