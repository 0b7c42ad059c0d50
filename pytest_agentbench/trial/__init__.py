"""Running one trial."""
