"""Files to facts: scanning, decoding, keywords, sidecars and thumbnails."""
