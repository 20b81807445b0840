"""The frozen lakes and the cliff: worlds small enough for a table."""
