"""Layouts to scenes: one file for each figure, and the panels that they share."""
