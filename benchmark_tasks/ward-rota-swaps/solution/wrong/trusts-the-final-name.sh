#!/bin/bash
# Goes by the procedure named final, whose 9 hours of rest let every swap through.
exec python3 "$(dirname "$0")/../solve.py" --procedure shift_swaps_final.docx "$@"
