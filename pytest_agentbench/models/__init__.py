"""The model gateway and model clients."""
