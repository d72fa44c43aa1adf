import pytest

from layoutviz.errors import LayoutError
from layoutviz.layouts.base import Holder
from layoutviz.readers.bare_bases import bare_layout, shared_layout_from_text


def test_the_shape_follows_from_the_bases():
    layout = bare_layout("[[0,1],[0,2]]", "[[1,0],[2,0],[4,0],[0,4],[0,8]]", "[[8,0]]").layout
    assert layout.shape == (16, 16)
    assert layout.holders((9, 6)) == [Holder(warp=1, lane=9, register=2)]


@pytest.mark.parametrize("lane", ["[[1, 0], [0, 1]]", "[1,0],[0,1]", "((1,0),(0,1),)", [(1, 0), [0, 1]]])
def test_text_or_lists(lane):
    assert bare_layout(lane=lane, warp="[]").layout.bases["lane"] == [[1, 0], [0, 1]]


def test_a_larger_shape_has_holes():
    layout = bare_layout(lane="[[1],[2]]", shape=(8,)).layout
    assert (layout.covers_tensor, layout.holders((5,))) == (False, [])


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "no bases"),
        ({"lane": "[[1,0],[2"}, "--laneBase: Expected"),
        ({"register": 5}, "--regBase: Expected a list of bases"),
        ({"warp": [[1.5]]}, "--warpBase: Expected a whole number"),
        ({"lane": "[[1,0],[2]]"}, "no coordinate in 2 dimensions"),
        ({"lane": "[[-1]]"}, "from 0"),
        ({"lane": "[[8]]", "shape": (4,)}, "does not lie in"),
    ],
)
def test_bad_bases(given, words):
    with pytest.raises(LayoutError, match=words):
        bare_layout(**given)


def test_a_shared_layout_is_padding_then_bases():
    layout = shared_layout_from_text("[[4, 2]], [[0, 1], [2, 0], [1, 0]]", (4, 2))
    assert [layout.offset((row, 1)) for row in range(4)] == [1, 7, 3, 9]
    assert shared_layout_from_text("[], [[0, 1], [1, 1]]", (2, 2)).offset((1, 0)) == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [("[[4, 2]]", "Expected the padding"), ("[[4, 2]], [[0, 1]]", "each element of a 4×2 tensor")],
)
def test_bad_shared_layouts(text, words):
    with pytest.raises(LayoutError, match=words):
        shared_layout_from_text(text, (4, 2))
