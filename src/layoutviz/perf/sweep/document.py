"""A preset's YAML as plain lists, dicts and strings."""

import yaml

from layoutviz.errors import LayoutError, shortened
from layoutviz.files import plain_typography
from layoutviz.limits import MAX_NESTING
from layoutviz.perf.notation import printable

Node = str | list["Node"] | dict[str, "Node"]


def load_document(file: str, text: str) -> Node:
    """Every scalar stays text, so YAML's own guesses (octal, dates, `no`) cannot change a value."""
    text = plain_typography(text).expandtabs(2)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise LayoutError(f"{file} nests past the limit of {MAX_NESTING} levels. Flatten it.")
            if isinstance(event, yaml.AliasEvent):
                raise LayoutError(f"{file} uses the alias *{event.anchor}. Write the value out in its place.")
        return _plain(file, yaml.compose(text, yaml.BaseLoader))
    except LayoutError:
        raise
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark, problem = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", None) or "a bad character",
        )
        place = f", line {mark.line + 1}" if mark else ""
        raise LayoutError(f"{file}{place} is not valid YAML: {problem}. Mend it there.") from None


def _plain(file: str, node: yaml.Node | None) -> Node:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(file, item) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return "" if node is None else printable(str(node.value)).strip()
    mapping: dict[str, Node] = {}
    for key_node, value in node.value:
        key = str(_plain(file, key_node))
        if key in mapping:
            raise LayoutError(
                f"{file}, line {key_node.start_mark.line + 1} repeats '{shortened(key)}'. Keep one."
            )
        mapping[key] = _plain(file, value)
    return mapping
