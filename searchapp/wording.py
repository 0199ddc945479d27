"""Phrases that the commands and the pages share."""

from indexer.wording import counted

__all__ = ["counted"]
