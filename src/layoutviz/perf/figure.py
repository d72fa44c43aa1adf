"""What the figures of `layoutviz perf` share: their formats, and loading Matplotlib only for a picture."""

from abc import abstractmethod
from typing import TYPE_CHECKING

from layoutviz.output.figure import Figure, RenderOptions
from layoutviz.perf.extra import require

if TYPE_CHECKING:
    from layoutviz.perf.charts.page import Page

TABLE_FORMATS = ("csv", "json")


def require_matplotlib() -> None:
    require("Matplotlib", "A picture", "write the table with -o NAME.csv")


class PerfFigure(Figure):
    formats = ("pdf", "svg", "png", *TABLE_FORMATS)

    def _render(self, format: str, options: RenderOptions) -> bytes:
        if format in TABLE_FORMATS:
            return self._csv() if format == "csv" else self._json()
        require_matplotlib()
        from layoutviz.perf.charts.page import new_page

        with new_page(self._look, self._note) as page:
            self._draw(page)
            return page.save(format, options.dpi, self.alt_text)

    @abstractmethod
    def _csv(self) -> bytes: ...

    @abstractmethod
    def _json(self) -> bytes: ...

    @abstractmethod
    def _draw(self, page: "Page") -> None: ...
