"""Gross pay for shifts at Larkhollow House."""
