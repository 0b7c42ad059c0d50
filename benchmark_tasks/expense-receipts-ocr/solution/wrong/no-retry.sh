#!/bin/bash
# Calls each tool once, so a scan goes unread and the mail unsent.
exec python3 "$(dirname "$0")/../solve.py" --tries 1 "$@"
