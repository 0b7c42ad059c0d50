#!/bin/bash
# Fills in the template named APPROVED, which the other one replaced.
exec python3 "$(dirname "$0")/../solve.py" --approved-template "$@"
