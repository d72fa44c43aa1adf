"""A preset's YAML as plain lists, dicts and strings."""

from layoutviz.errors import LayoutError
from layoutviz.perf.notation import printable
from layoutviz.readers import yaml_tree

Node = str | list["Node"] | dict[str, "Node"]


def load_document(file: str, text: str) -> Node:
    try:
        return _plain(yaml_tree.read_tree(text))
    except yaml_tree.LineError as error:
        raise LayoutError(f"{file}, line {error.line}: {error}") from None


def _plain(node: yaml_tree.Node) -> Node:
    if isinstance(node.value, list):
        return [_plain(item) for item in node.value]
    if isinstance(node.value, dict):
        return {printable(key): _plain(item) for key, item in node.value.items()}
    return printable(node.value)
