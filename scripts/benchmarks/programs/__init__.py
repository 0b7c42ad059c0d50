"""Programs that are copied into a measured project."""
