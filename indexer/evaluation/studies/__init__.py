"""The two papers' experiments, each of which gives one or more tables."""
