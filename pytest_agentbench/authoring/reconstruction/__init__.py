"""Turning a logged conversation and its workspace into a task."""
