"""The one grammar of command lines, for the shell, manifests, docs pages and Python."""
