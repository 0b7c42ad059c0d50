#!/bin/bash
# Keeps the participant whom the steering committee excluded.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
