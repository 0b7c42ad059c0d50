"""Models: their specs, protocols and prices, the meter, and a client that asks for JSON."""
