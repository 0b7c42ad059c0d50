#!/bin/bash
# Gives up on the web and uses Thursday's provisional download.
exec python3 "$(dirname "$0")/../solve.py" --local-copy "$@"
