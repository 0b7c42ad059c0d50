#!/bin/bash
# Cuts to the board called v2, which is the rough one from March.
exec python3 "$(dirname "$0")/../solve.py" --board reel_board_v2.pptx "$@"
