"""Where each file format keeps its picture, apart from the metadata that programs rewrite."""
