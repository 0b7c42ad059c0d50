"""Running on xdist's workers, which need share no disk with the controller."""
