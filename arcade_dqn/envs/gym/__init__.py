"""Any Gymnasium environment with a fixed list of actions."""
