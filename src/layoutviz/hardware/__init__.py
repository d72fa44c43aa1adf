"""Facts about chips as tables, each with its source."""
