"""The default completion: every kind of evidence for a tag, combined into one confidence."""
