"""A stand-in for a benchmark: it takes m, n and k, and prints a made-up time."""

import sys

m, n, k = map(int, sys.argv[1:])
print(f"took {0.002 + m * n * k / 2e7:.4f} ms")
