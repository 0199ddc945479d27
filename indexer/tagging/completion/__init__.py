"""Completing a library's tags: every kind of evidence, combined into one confidence."""
