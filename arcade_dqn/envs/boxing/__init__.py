"""Boxing: against the console, or for two in one ring."""
