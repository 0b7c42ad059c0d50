#!/bin/bash
# Takes the file named 正式版, which is the edition of 2019.
exec python3 "$(dirname "$0")/../solve.py" --standard "土壤筛选值（正式版）.pdf" "$@"
