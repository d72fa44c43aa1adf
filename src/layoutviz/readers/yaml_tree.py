"""YAML as a tree that knows its lines. Scalars stay text, so that `010` or `no` is a name like any other."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from layoutviz.errors import LayoutError, shortened
from layoutviz.files import plain_typography
from layoutviz.limits import MAX_MANIFEST_CHARACTERS, MAX_MANIFEST_VALUES, MAX_NESTING

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CURLY_QUOTED = re.compile("\u201c([^\u201c\u201d]*)\u201d|\u2018([^\u2018\u2019]*)\u2019")
_NOT_ASCII_OR_QUOTE = re.compile("[^\0-\x7f\u2018-\u201e]+")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_TOO_DEEP = f"The YAML nests past the limit of {MAX_NESTING} levels. Flatten it."


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node]"
    line: int  # in a mapping, that of the key


class LineError(LayoutError):
    """The reader of the file adds its name."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def read_tree(text: str) -> Node:
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise LineError(line, f"YAML does not allow the character U+{ord(control[0]):04X}. Delete it.")
    # Curly quotes stay: in a caption they are text.
    text = _NOT_ASCII_OR_QUOTE.sub(lambda found: plain_typography(found[0]), text)
    text = re.sub(r"(?m)^```\w* *$", "", text)  # the fence of the README or chat that it was copied from
    tab = re.search(r"(?m)^ *\t", text)
    tab_line = text.count("\n", 0, tab.start()) + 1 if tab else 0
    text = re.sub(r"(?m)^[ \t]+", lambda found: found[0].expandtabs(), text).replace("\t", " ")
    try:
        return _Reader(yaml.parse(text, _LOADER)).document()
    except LineError:
        raise
    except yaml.MarkedYAMLError as error:
        marks = [mark.line + 1 for mark in (error.problem_mark, error.context_mark) if mark]
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may meet its own limit first
            raise LineError(marks[0], _TOO_DEEP) from None
        if 0 < tab_line <= marks[0] and "block mapping" in str(error.context):
            raise LineError(tab_line, "Tabs make the indentation unclear. Indent with spaces.") from None
        opened = (
            f" ({error.context} from line {marks[-1]})" if error.context and marks[-1] != marks[0] else ""
        )
        raise LineError(
            marks[0],
            f"This is not valid YAML: {error.problem}{opened}. Check the indentation and the quotes; "
            "text that holds ': ' or ' #' goes on a line of its own, after its key and ': >'.",
        ) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise LineError(
            1, "The file holds a character or an escape that YAML does not allow. Delete it."
        ) from None


class _Reader:
    """Works on the parser's events, so that it can stop at a limit before the rest is read."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # each with its values and characters
        self._values = self._characters = 0

    def document(self) -> Node:
        found = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 1)
                if found and node.value:
                    raise LineError(
                        node.line, "A second YAML document starts here. Remove the --- before it."
                    )
                found = node if node.value else found
        return found or Node("", 1)

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if depth > MAX_NESTING:
            raise LineError(line, _TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                name = shortened(str(event.anchor))
                raise LineError(
                    line, f"The alias *{name} has no finished &{name} before it. Write the value out."
                )
            node, values, characters = self._anchors[str(event.anchor)]
            self._count(line, values, characters)
            return node._replace(line=line)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise LineError(line, f"The YAML tag {shortened(event.tag)} has no meaning here. Remove it.")
        values, characters = self._values, self._characters
        self._count(line, 1, len(getattr(event, "value", "")))
        if isinstance(event, yaml.ScalarEvent):
            quoted = None if event.style else _CURLY_QUOTED.fullmatch(event.value)
            node = Node((event.value[1:-1] if quoted else event.value).strip(), line)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self._children(depth)), line)
        else:
            node = Node(self._mapping(depth), line)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - values, self._characters - characters
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _mapping(self, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        children = self._children(depth)
        for key, line in children:
            if not isinstance(key, str):
                raise LineError(line, "A key is a list or a mapping. Use a plain name.")
            if key in own:
                raise LineError(
                    line, f"'{shortened(key)}' is repeated from line {own[key].line}. Rename or drop one."
                )
            own[key] = next(children)._replace(line=line)
        if merged := own.pop("<<", None):
            for source in merged.value if isinstance(merged.value, list) else [merged]:
                if not isinstance(source.value, dict):
                    raise LineError(merged.line, "<< merges a mapping, as in <<: *common. Give it one.")
                for key, node in source.value.items():
                    own.setdefault(key, node)
        return own

    def _count(self, line: int, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_MANIFEST_VALUES or self._characters > MAX_MANIFEST_CHARACTERS:
            raise LineError(
                line,
                f"With its aliases written out, the file is past the limit of {MAX_MANIFEST_VALUES:,} values "
                f"or {MAX_MANIFEST_CHARACTERS:,} characters. Use fewer aliases, or split it.",
            )
