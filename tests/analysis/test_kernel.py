import pytest

from layoutviz.analysis.kernel import conversions, shared_accesses
from layoutviz.analysis.kernel_advice import kernel_advice
from layoutviz.analysis.kernel_flow import data_flow
from tests.analysis.kernels import COPY, FIRST_LINE, GRAM, PLAIN, POINTERS, ROWS, A, B, C, kernel

READ = f"%a = ttg.local_load %s : {PLAIN} -> {A}\n"
PART = "!ttg.memdesc<64x16xf16, #plain, #smem, mutable, 64x64>"
READ_PART = f"""%v = ttg.memdesc_subslice %s[0, 16] : {PLAIN} -> {PART}
%a = ttg.local_load %v : {PART} -> tensor<64x16xf16, #a>
"""


def summaries(accesses):
    return [
        (one.op, one.line - FIRST_LINE, one.cost.instruction, one.cost.ways, one.cost.cycles)
        for one in accesses
    ]


def test_stores_and_loads_through_a_transposed_view():
    assert summaries(shared_accesses(kernel(GRAM))) == [
        ("write", 1, "ds_write_b128", 1, 16),
        ("read", 3, "ds_read_b128", 8, 256),
        ("read", 4, "ds_read_b128", 8, 256),
    ]


def test_the_chip_can_be_given():
    assert shared_accesses(kernel(GRAM), "gfx950")[1].cost.banks == 64
    assert "64 lanes" in shared_accesses(kernel(GRAM), "sm80")[1].reason


@pytest.mark.parametrize(
    ("target", "reason"), [("", "names no target"), ("hip:gfx803", "hip:gfx803 are not known")]
)
def test_without_a_known_target_nothing_is_judged(target, reason):
    accesses = shared_accesses(kernel(GRAM, target))
    assert [one.cost for one in accesses] == [None] * 3
    assert reason in accesses[0].to_json()["reason"]


def test_a_copy_and_a_read_of_part_of_the_buffer():
    accesses = shared_accesses(kernel(COPY + READ_PART, "cuda:80"))
    assert summaries(accesses) == [("write", 1, "cp.async", 1, 16), ("read", 3, "ldmatrix.x4", 8, 64)]
    assert accesses[0].cost.caveats == (
        "How cp.async is served is unknown: the count assumes the phases of st.shared.b128.",
    )


def test_what_engines_move_is_listed_with_a_reason():
    barrier = (
        "!ttg.memdesc<1xi64, #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #smem>"
    )
    body = f"""
%s = ttg.local_alloc : () -> {PLAIN}
%bar = ttg.local_alloc : () -> {barrier}
ttng.async_tma_copy_global_to_local %desc[%i, %j] %s, %bar, %true : !tt.tensordesc<f16>, {barrier} -> {PLAIN}
%c = ttng.warp_group_dot %a, %s, %zero : {A} * {PLAIN} -> {C}
ttg.local_dealloc %s : {PLAIN}
"""
    fill, operand = accesses = shared_accesses(kernel(body, "cuda:90"))
    assert (fill.op, operand.op) == ("write", "read")
    assert "copy engine" in fill.reason
    assert "tensor cores" in operand.reason
    (buffer,) = kernel_advice(accesses)
    assert buffer.advice.suggestions == ()
    assert "cannot be judged" in buffer.advice.summary


def test_an_unknown_encoding_is_listed_with_a_reason():
    (access,) = shared_accesses(
        kernel(f"\n%a = ttg.local_load %s : {PLAIN.replace('#plain', '#ttg.novel<{}>')} -> {A}\n")
    )
    assert "novel.64x64 is not known" in access.reason


def test_advice_is_in_the_coordinates_of_the_allocation():
    (buffer,) = kernel_advice(shared_accesses(kernel(GRAM)))
    best = buffer.advice.suggestions[0]
    assert (buffer.line - FIRST_LINE, len(buffer.accesses), best.cycles) == (1, 3, 16 + 32 + 32)
    assert best.mlir == "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>"


@pytest.mark.parametrize("target", ["cuda:80", "hip:gfx950"])
def test_advice_keeps_the_rows_of_a_copy_together(target):
    (buffer,) = kernel_advice(
        shared_accesses(kernel(f"{COPY}%b = ttg.local_load %s : {PLAIN} -> {B}\n", target))
    )
    assert buffer.advice.suggestions[0].ways == 1
    for one in buffer.advice.suggestions:
        assert [one.layout.offset((0, column)) for column in range(8)] == list(range(8))


def test_a_direct_copy_allows_no_padding_inside_a_waves_stretch():
    (buffer,) = kernel_advice(shared_accesses(kernel(COPY + READ, "hip:gfx950")))
    assert buffer.advice.suggestions[0].encoding.family == "swizzled_shared"
    assert all(interval >= 512 for one in buffer.advice.suggestions for interval, _ in one.layout.padding)


def test_conversions():
    (only,) = conversions(kernel(GRAM))
    assert (only.line - FIRST_LINE, only.before.alias, only.to_json()["conversion"]) == (8, "#mma", "shared")


def chain(steps):
    return [(step.name, step.layout.alias) for step in steps]


def test_the_way_through_a_dot():
    (flow,) = data_flow(kernel(GRAM))
    loaded = [("tt.load", "#rows"), ("ttg.local_alloc", "#plain")]
    assert chain(flow.inputs["A"]) == [*loaded, ("ttg.local_load", "#a")]
    assert chain(flow.inputs["B"]) == [*loaded, ("ttg.local_load", "#b")]
    assert chain(flow.output) == [("tt.dot", "#mma"), ("ttg.convert_layout", "#rows"), ("tt.store", "#rows")]


def test_without_a_dot_the_ways_end_at_the_stores():
    body = f"{COPY}%x = ttg.local_load %s : {PLAIN} -> {ROWS}\ntt.store %p, %x : {POINTERS}\n"
    (flow,) = data_flow(kernel(body))
    assert [alias for _, alias in chain(flow.inputs["value"])] == ["#rows", "#plain", "#rows"]
    assert chain(flow.output) == [("tt.store", "#rows")]


def test_cp_async_is_offered_no_padding():
    (buffer,) = kernel_advice(shared_accesses(kernel(COPY + READ, "cuda:80")))
    assert buffer.advice.suggestions
    assert not any(one.layout.padding for one in buffer.advice.suggestions)
