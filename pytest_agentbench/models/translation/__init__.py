"""Carrying calls between an agent and a model that speak different protocols."""
