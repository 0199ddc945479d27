"""One module for each `tagfill` command. Heavy imports stay inside the functions."""
