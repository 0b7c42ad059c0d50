"""Making tasks, and making sure of them."""
