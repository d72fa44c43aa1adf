"""What the `#name = ...` lines of one module stand for: attributes written out, and source lines."""

import re

from layoutviz.errors import LayoutError, shortened
from layoutviz.limits import MAX_LAYOUT_TEXT, MAX_NESTING
from layoutviz.readers.mlir_syntax import angle_brackets, undefined_alias
from layoutviz.readers.scanner import TOO_DEEP, TOO_LONG

_ALIAS = r"#([A-Za-z_][\w$]*)(?![\w$.<])"
_PLACE = r'"([^"]*)":([0-9]+)|#([\w$]+)'
_TRITON_LIBRARY = r"(?:^|[/\\])triton[/\\](?:language|experimental|tools)[/\\]"


class Aliases:
    def __init__(self) -> None:
        self.definitions: dict[str, str] = {}
        self._written_out: dict[str, str] = {}
        self._places: dict[str, tuple[str, bool] | None] = {}

    def written_out(self, text: str, through: tuple[str, ...] = ()) -> str:
        """The attribute with every alias replaced by its value, on one line."""
        length = len(text)

        def value(found: re.Match[str]) -> str:
            nonlocal length
            replacement = self._value(found[1], through)
            length += len(replacement)
            if length > MAX_LAYOUT_TEXT:
                raise LayoutError(TOO_LONG)
            return replacement

        if length > MAX_LAYOUT_TEXT:
            raise LayoutError(TOO_LONG)
        return " ".join(re.sub(_ALIAS, value, text).split())

    def _value(self, name: str, through: tuple[str, ...]) -> str:
        if name not in self._written_out:
            if name in through:
                raise LayoutError(f"The alias #{shortened(name)} is defined by itself. Give it a layout.")
            if len(through) > MAX_NESTING:
                raise LayoutError(TOO_DEEP)
            if name not in self.definitions:
                raise LayoutError(undefined_alias(name))
            definition = self.definitions[name][: MAX_LAYOUT_TEXT + 1]
            attribute = re.match(rf"#[\w$.]+(?:<{angle_brackets()}>|(?!<))", definition)
            self._written_out[name] = self.written_out(
                attribute[0] if attribute else definition, (*through, name)
            )
        return self._written_out[name]

    def source_line(self, location: str) -> str | None:
        """`file:line` for the inside of a `loc(...)`: of a call chain, the innermost in the user's code."""
        place = self._place(location, 0)
        return place[0] if place else None

    def _place(self, location: str, depth: int) -> tuple[str, bool] | None:
        """The place, and whether it is in Triton's own library."""
        if location not in self._places and depth <= 4 * MAX_NESTING:
            best = self._places[location] = None  # which also ends a cycle
            for file, line, alias in re.findall(_PLACE, location):
                if alias:
                    place = self._place(self.definitions.get(alias, ""), depth + 1)
                else:
                    place = f"{file}:{line}", bool(re.search(_TRITON_LIBRARY, file))
                if place and (best is None or (best[1] and not place[1])):
                    best = place
            self._places[location] = best
        return self._places.get(location)
