"""Trial records, scores and the run directory."""
