#!/bin/bash
# Stops at the Morbivex product page, without the later notice.
exec python3 "$(dirname "$0")/../solve.py" --skip-notice "$@"
