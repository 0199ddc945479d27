"""The parts of writing tags back: editing XMP, rebuilding a JPEG and replacing a file."""
