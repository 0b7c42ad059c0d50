#!/bin/bash
# Never opens the changelog's older entries, so pages and dates follow the beta's guide.
exec python3 "$(dirname "$0")/../solve.py" --first-changelog-page "$@"
