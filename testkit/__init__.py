"""What `tests/` and `benchmarks/` share: generated photos, a browser and stress runs."""
