#!/bin/bash
# Takes the two probes in Ghent for two cities.
exec python3 "$(dirname "$0")/../solve.py" --mistake counts-probes-not-cities "$@"
