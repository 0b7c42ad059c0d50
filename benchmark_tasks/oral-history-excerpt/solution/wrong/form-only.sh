#!/bin/bash
# Goes by the agreement alone, and misses the restriction that she added by telephone.
exec python3 "$(dirname "$0")/../solve.py" --form-only "$@"
