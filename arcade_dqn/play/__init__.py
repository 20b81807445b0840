"""Trained agents at play: matches, evaluation and video."""
