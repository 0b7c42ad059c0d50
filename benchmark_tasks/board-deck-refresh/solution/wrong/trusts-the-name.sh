#!/bin/bash
# Uses the flash workbook, whose name suggests that it is for the board.
exec python3 "$(dirname "$0")/../solve.py" --ledger finance/Q3_board_numbers.xlsx "$@"
