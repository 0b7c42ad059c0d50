#!/bin/bash
# Goes by severity alone, without user.md's rules on development tools and accepted risks.
exec python3 "$(dirname "$0")/../solve.py" --skip-profile "$@"
