#!/bin/bash
# Uses the workbook called FINAL, which went to the printer before any change.
exec python3 "$(dirname "$0")/../solve.py" --programme tidelight_programme_FINAL.xlsx "$@"
