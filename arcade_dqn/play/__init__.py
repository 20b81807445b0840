"""Trained agents at play: seats, matches, evaluation and video."""
