"""Reads photo folders and completes their tags. Knows nothing of HTTP or the command line."""
