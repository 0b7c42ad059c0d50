"""Distractor files for the workspace."""

from pytest_agentbench.conditions.noise.generate import make_distractors
from pytest_agentbench.conditions.noise.levels import LEVELS, Noise
from pytest_agentbench.conditions.noise.manifest import Distractor, Manifest

__all__ = ["LEVELS", "Distractor", "Manifest", "Noise", "make_distractors"]
