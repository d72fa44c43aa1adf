"""Pictures of where every element of a GPU tensor lives: warp, lane, register and bank.

The names in `__all__`, `layoutviz.sphinx` and the MkDocs plugin are the public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from layoutviz.errors import LayoutError, RenderError
from layoutviz.version import __version__

if TYPE_CHECKING:
    from layoutviz.analysis.conflicts import bank_conflicts
    from layoutviz.api import banks, blocked, diff, dot, instr, ir, lds, show, wmma
    from layoutviz.commands.running import figure
    from layoutviz.hardware.instructions import instruction
    from layoutviz.layouts.base import Holder, Layout
    from layoutviz.output.figure import Figure
    from layoutviz.readers.parse import parse

__all__ = [
    "Figure",
    "Holder",
    "Layout",
    "LayoutError",
    "RenderError",
    "__version__",
    "bank_conflicts",
    "banks",
    "blocked",
    "diff",
    "dot",
    "figure",
    "instr",
    "instruction",
    "ir",
    "lds",
    "parse",
    "show",
    "wmma",
]

# Each name is imported on first use, so that a command pays only for what it draws.
_HOMES = {
    "Figure": "output.figure",
    "Holder": "layouts.base",
    "Layout": "layouts.base",
    "bank_conflicts": "analysis.conflicts",
    "figure": "commands.running",
    "instruction": "hardware.instructions",
    "parse": "readers.parse",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'layoutviz' has no attribute '{name}'")
    return getattr(import_module(f"layoutviz.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
