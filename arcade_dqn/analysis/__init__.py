"""Curves, figures and exports of runs."""
