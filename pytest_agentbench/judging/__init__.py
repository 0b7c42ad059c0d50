"""Rubric judges."""
