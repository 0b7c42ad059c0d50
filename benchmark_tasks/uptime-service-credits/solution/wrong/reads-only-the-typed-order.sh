#!/bin/bash
# Misses the Target that is altered in ink on Dunmarrow's order.
exec python3 "$(dirname "$0")/../solve.py" --mistake reads-only-the-typed-order "$@"
