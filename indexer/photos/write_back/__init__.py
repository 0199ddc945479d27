"""Writing tags where other programs find them: in sidecars or in copies, never in an original."""
