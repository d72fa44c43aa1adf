"""Text to layouts."""
