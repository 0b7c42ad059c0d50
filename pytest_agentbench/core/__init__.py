"""Protocols, hooks, configuration and errors."""
