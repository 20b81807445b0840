"""Pong: the default game, and one with a second seat."""
