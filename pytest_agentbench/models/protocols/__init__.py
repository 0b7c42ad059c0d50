"""The three protocols that models speak: how to read and write their requests and replies."""
