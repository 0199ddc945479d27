"""The steps that `indexer.pipeline` runs in order, and the workers that they run on."""
