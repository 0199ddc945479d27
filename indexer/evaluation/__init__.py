"""Protocols, metrics and studies."""
