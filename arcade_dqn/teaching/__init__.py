"""Teaching by choices between clips (Christiano and others, 2017). The loop knows nothing of it."""
