"""The parts of scripts/benchmark.py, each a module with `measure(context)`, and what they share."""
