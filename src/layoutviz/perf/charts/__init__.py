"""Drawing with Matplotlib. Nothing outside this package imports it."""
