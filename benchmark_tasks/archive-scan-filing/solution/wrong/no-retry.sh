#!/bin/bash
# Reads each scan once, and leaves behind those that the OCR failed on.
exec python3 "$(dirname "$0")/../solve.py" --tries 1 "$@"
