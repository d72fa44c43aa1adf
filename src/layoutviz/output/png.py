"""The first page of a PDF as a PNG: through poppler where it is installed, else through PDFium."""

import shutil
from io import BytesIO

from layoutviz.errors import LayoutError, RenderError
from layoutviz.limits import MAX_PIXELS
from layoutviz.scene.primitives import Scene

_POINTS_AN_INCH = 72
_SECONDS = 120


def has_poppler() -> bool:
    return bool(shutil.which("pdftoppm") and shutil.which("pdfinfo"))


def check_pixels(scene: Scene, dpi: int) -> None:
    most = int(_POINTS_AN_INCH * (MAX_PIXELS / (scene.width * scene.height)) ** 0.5)
    if dpi > most:
        raise LayoutError(f"--dpi {dpi} passes the limit of {MAX_PIXELS:,} pixels here. Use --dpi {most}.")


def png(pdf: bytes, dpi: int) -> bytes:
    if has_poppler():
        from pdf2image import convert_from_bytes

        try:
            image = convert_from_bytes(pdf, dpi=dpi, first_page=1, last_page=1, timeout=_SECONDS)[0]
        except Exception as error:  # pdf2image's errors share no base class
            raise RenderError(
                f"poppler could not make the PNG ({error}). Reinstall it, or draw a PDF."
            ) from None
    else:
        import pypdfium2

        image = pypdfium2.PdfDocument(pdf)[0].render(scale=dpi / _POINTS_AN_INCH).to_pil()
    file = BytesIO()
    image.save(file, "PNG", dpi=(dpi, dpi))
    return file.getvalue()
