#!/bin/bash
# Follows the manual named final, and not the notice that corrects it.
exec python3 "$(dirname "$0")/../solve.py" --skip-erratum "$@"
