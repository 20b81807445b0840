"""Starting runs: checking what was asked for, putting the parts together, and giving each a process."""
