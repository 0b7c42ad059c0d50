#!/bin/bash
# Takes deposits, and bank bills again when they mature, as payments for goods.
exec python3 "$(dirname "$0")/../solve.py" --all-credits "$@"
