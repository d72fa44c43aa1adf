"""The check for the libraries that only the `perf` extra installs."""

from importlib import import_module

from layoutviz.errors import RenderError


def require(library: str, purpose: str, otherwise: str) -> None:
    try:
        import_module(library.lower())
    except ImportError:
        raise RenderError(
            f'{purpose} needs {library}, which is not installed. Run pip install ".[perf]" in your clone of '
            f"layoutviz (the extra layoutviz[perf] adds Matplotlib and NumPy), or {otherwise}."
        ) from None
