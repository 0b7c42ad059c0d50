"""Recordings of model traffic, their replay, and the trajectories made from them."""
