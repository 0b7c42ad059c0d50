#!/bin/bash
# Publishes the student who asked to be left off the list.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
