"""The terminal: Typer commands, messages and exit status."""
