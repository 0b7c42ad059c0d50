#!/bin/bash
# Takes the new laboratory's ammonium for nitrogen.
exec python3 "$(dirname "$0")/../solve.py" --mistake ammonium-as-n "$@"
