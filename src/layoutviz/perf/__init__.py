"""Benchmark files, sweeps and reports."""
