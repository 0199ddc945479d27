"""Measuring tagging and search on held-out photos, by the papers' studies, and by spot checks."""
