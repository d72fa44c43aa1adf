"""Pictures of where every element of a GPU tensor lives."""
