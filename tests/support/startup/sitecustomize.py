"""The tests start thousands of short processes, which spend a seventh of their time on garbage."""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)
