"""Serving an agent's model calls: forwarding, translating and retrying them."""
