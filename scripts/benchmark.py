"""Measure the harness against its speed targets. docs/internals/speed.md has the method."""

from benchmarks.command import main

if __name__ == "__main__":
    raise SystemExit(main())
