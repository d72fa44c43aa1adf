"""Scenes to files: one file for each back end."""
