#!/bin/bash
# Applies the Harbour Parade letter for its recent date, though the landlord never signed it.
exec python3 "$(dirname "$0")/../solve.py" --every-letter "$@"
