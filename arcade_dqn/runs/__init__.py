"""Runs on disk: folders, models, metrics, checkpoints, and the figures that are drawn of them."""
