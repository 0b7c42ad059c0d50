#!/bin/bash
# Takes the allergies, site, transport and GP from the letter, and ignores the conversation.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
