"""Arrays to arrays: HPM, group sparsity, their baselines and the default completion."""
