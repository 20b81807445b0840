"""Typed settings, presets and settings files."""
