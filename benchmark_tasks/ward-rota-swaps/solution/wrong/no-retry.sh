#!/bin/bash
# Sends the refusal once, and never sees that the relay turned it away.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
