"""The SigLIP 2 embedding, which places photos and words in one space."""
