"""An xdist worker, which runs trials and need share no disk with the controller."""
