#!/bin/bash
# Applies the Harbour Parade letter, which the landlord never signed.
exec python3 "$(dirname "$0")/../solve.py" --every-letter "$@"
