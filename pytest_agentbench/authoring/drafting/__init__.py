"""Drafting a task's checks, rubrics and labels with a model."""
