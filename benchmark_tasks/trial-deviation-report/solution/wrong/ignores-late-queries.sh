#!/bin/bash
# Uses the export without the queries that were closed after it.
exec python3 "$(dirname "$0")/../solve.py" --skip-queries "$@"
