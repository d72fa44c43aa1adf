"""Timing a program, or NumPy, over the cases of a preset."""
