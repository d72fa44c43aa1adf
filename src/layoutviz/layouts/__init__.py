"""The layout algebra, and the encodings built on it."""
