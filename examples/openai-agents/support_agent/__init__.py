"""A support agent that can refund orders."""
