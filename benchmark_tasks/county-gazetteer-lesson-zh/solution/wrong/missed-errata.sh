#!/bin/bash
# Follows the edition's misprint, which its last page corrects.
exec python3 "$(dirname "$0")/../solve.py" --skip-errata "$@"
