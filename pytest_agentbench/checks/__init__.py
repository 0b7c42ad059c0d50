"""Deterministic checks."""
