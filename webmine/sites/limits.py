"""How many pages exploring may ask for. The command line reads these without loading the rest."""

DEFAULT_BUDGET = 60
MIN_BUDGET, MAX_BUDGET = 5, 500
