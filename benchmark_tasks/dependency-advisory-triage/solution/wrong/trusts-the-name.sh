#!/bin/bash
# Takes the lock file under deploy/prod for production's, though it is the retired one.
exec python3 "$(dirname "$0")/../solve.py" --lock loanbox/deploy/prod/spindle.lock "$@"
