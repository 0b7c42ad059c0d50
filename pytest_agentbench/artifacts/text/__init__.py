"""The formats that are stored as text."""
