#!/bin/bash
# Takes the terms from the unsigned draft, because it is named FINAL.
exec python3 "$(dirname "$0")/../solve.py" --trust-final "$@"
