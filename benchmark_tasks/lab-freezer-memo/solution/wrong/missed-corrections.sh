#!/bin/bash
# Goes by the January document alone: the old room and the old tariff.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
