"""Pixels to named feature groups: the papers' and the embedding."""
