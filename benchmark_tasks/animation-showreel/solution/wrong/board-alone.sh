#!/bin/bash
# Cuts to the board, without the changes agreed in the conversation.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
