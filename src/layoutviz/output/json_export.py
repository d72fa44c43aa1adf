"""A drawing's layouts and findings as JSON."""

import json
import re

from layoutviz.drawing import Drawing

SCHEMA = 1

# No string holds a raw line break, so this finds lists of numbers alone.
_NUMBER_LIST = re.compile(r"\[\n[\s\d,.\[\]-]*\]")


def json_export(drawing: Drawing) -> str:
    layouts = {
        name: layout.to_json() for name, layout in drawing.layouts.items() if name not in drawing.unlisted
    }
    text = json.dumps(
        {"schema": SCHEMA, "figure": drawing.kind, "layouts": layouts, **drawing.facts}, indent=1
    )
    return _NUMBER_LIST.sub(lambda found: "".join(found[0].split()), text) + "\n"
