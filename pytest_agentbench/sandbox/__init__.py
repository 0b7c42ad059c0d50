"""Sandbox back ends."""
