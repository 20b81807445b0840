"""Games, and what an agent sees of them."""
