#!/bin/bash
# Dates letters by their stamps, as the guide called v2 says. It is the one of 2016.
exec python3 "$(dirname "$0")/../solve.py" --guide guides/filing_guide_v2.docx "$@"
