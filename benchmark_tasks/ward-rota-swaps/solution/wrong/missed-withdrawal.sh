#!/bin/bash
# Skips the mail about a certificate, in which Noor calls off a swap.
exec python3 "$(dirname "$0")/../solve.py" --miss-withdrawal "$@"
