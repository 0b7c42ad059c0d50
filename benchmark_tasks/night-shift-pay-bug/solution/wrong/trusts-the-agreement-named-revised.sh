#!/bin/bash
# Follows the agreement named revised, which is the replaced fourth edition.
exec python3 "$(dirname "$0")/../solve.py" --fourth-edition --net "$@"
