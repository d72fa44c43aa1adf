from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from layoutviz.layouts.padded import Padded
from layoutviz.layouts.shared_linear import SharedLinear
from layoutviz.layouts.swizzled import Swizzled
from layoutviz.readers.parse import parse, read_layout
from layoutviz.readers.printing import SharedEncoding, as_cute, as_gluon, as_mlir
from tests.layouts.recorded import CASES

powers = st.sampled_from([1, 2, 4, 8])
orders = st.sampled_from([(1, 0), (0, 1)])
shapes = st.tuples(*[st.sampled_from([1, 2, 3, 4, 8, 12, 16])] * 2)
encodings = st.builds(Swizzled, powers, powers, powers, orders, st.booleans(), st.just(())) | st.builds(
    lambda pads, order: Padded(tuple(pads.items()), order),
    st.dictionaries(powers, powers, min_size=1),
    orders,
)


def offsets(layout):
    return [layout.offset(coord) for coord in product(*map(range, layout.shape))]


def test_the_three_spellings():
    swizzled, padded, shape = Swizzled(8, 1, 8, (1, 0)), Padded(((64, 8),)), (128, 64)
    assert (
        as_mlir(swizzled, shape)
        == "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>"
    )
    assert (
        as_gluon(swizzled, shape) == "gl.SwizzledSharedLayout(vec=8, per_phase=1, max_phase=8, order=[1, 0])"
    )
    assert as_cute(swizzled, shape) == "Sw<3,3,3> o _0 o (128,64):(64,1)"
    assert as_mlir(padded, shape) == "#ttg.padded_shared<[64:+8] {order = [1, 0], shape = [128, 64]}>"
    assert as_cute(padded, shape) == "(128,64):(72,1)"
    assert as_cute(Padded(((128, 2),)), shape) == "((2,64),64):((64,130),1)"


def test_one_swizzle_cannot_say_everything():
    assert as_cute(SharedLinear(((0, 1), (0, 2), (1, 2), (2, 1))), (4, 4)) is None


def test_printed_layouts_read_back_to_tritons_bases():
    for case in CASES:
        shape = case["shape"]
        parsed = read_layout(case["layout"], shape)
        if isinstance(parsed.encoding, SharedEncoding):
            for text in (as_mlir(parsed.encoding, shape), as_gluon(parsed.encoding, shape)):
                layout = parse(text, shape)
                assert (layout.bases, layout.padding) == (case["bases"], case["padding"]), text
            if (cute := as_cute(parsed.encoding, shape)) and parsed.layout.size("offset") < 3000:
                assert offsets(parse(cute)) == offsets(parsed.layout), cute


@settings(max_examples=300)
@given(encodings, shapes)
def test_cute_text_has_the_same_offsets(encoding, shape):
    text = as_cute(encoding, shape)
    if text is None:
        assert 3 in shape or 12 in shape or encoding.rotating
    else:
        assert offsets(parse(text)) == offsets(encoding.layout(shape))
