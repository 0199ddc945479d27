"""Completion applied to a library: what is learnt, where it is kept, and what it suggests."""
