"""Faults and noise."""

FIRST, CURRENT = 1, 2
"""The versions of the conditions. A run is replayed and resumed under its own.

In the first, a distractor was dated before all real files, and --help could use a fault up.
"""
