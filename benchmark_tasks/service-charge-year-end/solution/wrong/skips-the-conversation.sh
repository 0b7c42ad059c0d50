#!/bin/bash
# Gives no goodwill credit, and dates the letter a week early.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
