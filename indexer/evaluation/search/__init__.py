"""How good search is on held-out photos: rankings, each tag's mistakes, and the cut."""
