"""Changing a request, in the model's protocol, into one that its endpoint takes."""
