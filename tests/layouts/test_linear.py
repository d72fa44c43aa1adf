"""The laws of the algebra, on random bases and by counting through every element."""

from collections import defaultdict
from itertools import product
from math import prod

from hypothesis import given
from hypothesis import strategies as st

from layoutviz.layouts.base import REGISTER_INPUTS, Holder
from layoutviz.layouts.gf2 import Span, all_combinations, combine
from layoutviz.layouts.linear import LinearLayout, power_of_two_tile
from layoutviz.layouts.swizzled import Swizzled

shapes = st.lists(st.sampled_from([1, 2, 3, 4, 6, 8]), min_size=1, max_size=3)
powers = st.sampled_from([1, 2, 4, 8])


@st.composite
def register_layouts(draw):
    shape = draw(shapes)
    basis = st.tuples(*(st.integers(0, size - 1) for size in power_of_two_tile(shape)))
    inputs = {name: draw(st.lists(basis, max_size=2)) for name in REGISTER_INPUTS}
    return LinearLayout(shape, inputs, order=draw(st.permutations(range(len(shape)))))


@st.composite
def memory_layouts(draw):
    shape = draw(shapes)
    order = tuple(draw(st.permutations(range(len(shape)))))
    plain = Swizzled(draw(powers), draw(powers), draw(powers), order, draw(st.booleans())).layout(shape)
    return LinearLayout(shape, plain.inputs, draw(st.dictionaries(powers, powers, max_size=2)).items(), order)


@given(st.lists(st.integers(0, 63), max_size=7), st.integers(0, 63))
def test_a_span_solves_for_the_lowest_index(vectors, target):
    span, reached = Span(vectors), all_combinations(vectors)
    assert span.solve(target) == (reached.index(target) if target in reached else None)
    assert len(set(reached)) == 1 << span.rank
    assert span.rank + len(span.kernel) == len(vectors)
    assert not any(combine(vectors, index) for index in span.kernel)


@given(register_layouts(), st.data())
def test_elements_add_by_xor(layout, data):
    holders = st.builds(
        Holder, **{name: st.integers(0, (1 << len(bases)) - 1) for name, bases in layout.inputs.items()}
    )
    first, second = data.draw(holders), data.draw(holders)
    both = Holder(*map(int.__xor__, first, second))
    assert layout.element(both) == tuple(map(int.__xor__, layout.element(first), layout.element(second)))


@given(register_layouts())
def test_holders_invert_element(layout):
    held = defaultdict(list)
    for place in product(*(range(layout.size(name)) for name in Holder._fields)):
        held[layout.element(Holder(*place))].append(place)
    assert layout.covers_tensor == (len(held) == prod(layout.shape))
    assert {len(places) for places in held.values()} == {layout.copies}
    for coord in product(*map(range, layout.shape)):
        assert layout.holders(coord) == held[coord]


@given(memory_layouts())
def test_every_element_has_an_offset_of_its_own(layout):
    at = {layout.offset(coord): coord for coord in product(*map(range, layout.shape))}
    assert len(at) == prod(layout.shape)
    assert layout.size("offset") == max(at) + 1
    for offset in range(-1, layout.size("offset") + 1):
        assert layout.element_at(offset) == at.get(offset)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 7)), min_size=7, max_size=7), st.integers(0, 3))
def test_owners_are_those_found_by_visiting_every_register(bases, warp):
    inputs = {"register": bases[:2], "lane": bases[2:4], "warp": bases[4:6], "block": bases[6:]}
    layout = LinearLayout((12, 8), inputs)
    holding = {}
    for place in product(range(2), range(4), range(4), range(12)):
        holding.setdefault(layout.element(Holder(*place)), []).append(Holder(*place))
    for coord in product(range(12), range(8)):
        holders = holding.get(coord, [])
        assert layout.first_holder(coord) == min(holders, default=None)
        for name in ("lane", "warp", "block"):
            assert layout.owners(name, coord) == sorted({getattr(holder, name) for holder in holders})
        lanes = {holder.lane for holder in holders if holder[:2] == (1, warp)}
        assert layout.owners("lane", coord, Holder(1, warp)) == sorted(lanes)
