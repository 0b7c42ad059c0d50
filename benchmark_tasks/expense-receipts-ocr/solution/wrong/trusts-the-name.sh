#!/bin/bash
# Goes by the file called expenses_policy, which is the replaced edition.
exec python3 "$(dirname "$0")/../solve.py" --policies expenses_policy.pdf "$@"
