"""An agent that answers from a staff handbook."""
