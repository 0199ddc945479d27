"""How good search is on held-out photos: retrieval, each tag's mistakes, and the cut."""
