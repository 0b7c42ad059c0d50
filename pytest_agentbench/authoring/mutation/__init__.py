"""Changing a solution's deliverables, to see what a task's checks make of them."""
