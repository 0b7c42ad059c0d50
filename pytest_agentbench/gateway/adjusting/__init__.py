"""Adjusting a request, in the model's protocol, until its endpoint accepts it."""
