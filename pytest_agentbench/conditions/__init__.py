"""Faults and noise."""
