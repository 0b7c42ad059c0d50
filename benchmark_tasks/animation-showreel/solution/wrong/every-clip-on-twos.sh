#!/bin/bash
# Takes every clip for 12 fps, so the kite starts early and plays at half speed.
exec python3 "$(dirname "$0")/../solve.py" --assume-twos "$@"
