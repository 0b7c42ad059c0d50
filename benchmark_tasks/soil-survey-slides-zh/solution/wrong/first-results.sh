#!/bin/bash
# Never opens the sheet of re-tests.
exec python3 "$(dirname "$0")/../solve.py" --skip-retests "$@"
