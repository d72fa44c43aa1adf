"""Which PDF writer a build really gets."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from layoutviz.errors import RenderError


class Engines(NamedTuple):
    auto: str  # what `auto` stands for
    note: str = ""  # why that is not pdflatex


def likely_engines() -> Engines:
    """Without running TeX."""
    return Engines("pdflatex" if shutil.which("pdflatex") else "builtin")


def tried_engines() -> Engines:
    """Typesets an empty picture. That also makes the cached format, once, before the workers all need it."""
    from layoutviz.output import pdflatex, tikz
    from layoutviz.scene.primitives import Scene

    if (program := pdflatex.find_pdflatex()) is None:
        lack = f"pdflatex is not on the PATH. {pdflatex.INSTALL_TEX}"
    else:
        lack = ""
        with suppress(RenderError):  # any other fault is reported with each figure that meets it
            try:
                document = tikz.document([Scene(10, 10, [])], "light", None)
                pdflatex.typeset(program, lambda: document, own_templates=True, log=Path(os.devnull))
            except pdflatex.IncompleteTeXError as problem:
                lack = str(problem)
    if lack:
        return Engines("builtin", f"{lack} for TeX's fonts; the built-in PDF writer was used.")
    return Engines("pdflatex")
