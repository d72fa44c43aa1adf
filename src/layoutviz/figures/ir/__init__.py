"""The `ir` report on a whole kernel."""
