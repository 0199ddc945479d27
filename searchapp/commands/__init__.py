"""The `tagfill` commands. Heavy imports stay inside the functions."""
