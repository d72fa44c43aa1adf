"""Benchmark files of each kind, read into one tidy table."""
