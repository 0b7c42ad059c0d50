#!/bin/bash
# Keeps the amended BOD that the laboratory withdrew.
exec python3 "$(dirname "$0")/../solve.py" --mistake trusts-the-reissue "$@"
