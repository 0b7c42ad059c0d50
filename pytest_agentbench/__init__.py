"""Run AI-agent tasks as pytest tests."""
