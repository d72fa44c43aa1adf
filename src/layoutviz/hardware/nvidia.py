"""NVIDIA's dense `mma.sync`, from the PTX manual's sections "Matrix Fragments for mma" and "mma"."""

import re
from functools import cache
from typing import NamedTuple

from layoutviz.errors import LayoutError
from layoutviz.hardware.architectures import Architecture
from layoutviz.hardware.dtypes import DType, dtype
from layoutviz.hardware.fragments import (
    BLOCK,
    COLUMN,
    REGISTER_BITS,
    ROW,
    Fragment,
    Instruction,
    along,
    placed,
    transposed,
)

# Input types, which may be mixed within a row; accumulators, the usual one first; the oldest sm of each
# (m, k). N is always 8.
_FORMS = (
    (("f16",), ("f32", "f16"), {(8, 4): 70, (16, 8): 75, (16, 16): 80}),
    (("bf16",), ("f32",), {(16, 8): 80, (16, 16): 80}),
    (("tf32",), ("f32",), {(16, 4): 80, (16, 8): 80}),
    (("f64",), ("f64",), {(8, 4): 80, (16, 4): 90, (16, 8): 90, (16, 16): 90}),
    (("e4m3", "e5m2"), ("f32", "f16"), {(16, 16): 89, (16, 32): 89}),
    (("s8", "u8"), ("s32",), {(8, 16): 75, (16, 16): 80, (16, 32): 80}),
    (("s4", "u4"), ("s32",), {(8, 32): 75, (16, 32): 80, (16, 64): 80}),
    (("b1",), ("s32",), {(8, 128): 75, (16, 128): 80, (16, 256): 80}),
)
_USUAL_MAJORS = ("row", "col")
_WITHOUT_EFFECT_ON_LAYOUT = {"sync", "aligned", "satfinite", "xor", "and", "popc", "rn", "rz", "rm", "rp"}


class MmaForm(NamedTuple):
    name: str
    m: int
    k: int
    a: str
    b: str
    c: str
    d: str
    oldest_sm: int
    majors: tuple[str, ...] = _USUAL_MAJORS

    @property
    def in_quad_pairs(self) -> bool:
        """Volta's form: four independent products, each on eight lanes."""
        return (self.m, self.a) == (8, "f16")


@cache
def mma_forms() -> dict[str, MmaForm]:
    """By short name, which stands for `.row.col` with the usual accumulator."""
    forms = (
        MmaForm(f"mma.m{m}n8k{k}.{kind}", m, k, kind, kind, accumulators[0], accumulators[0], oldest_sm)
        for inputs, accumulators, shapes in _FORMS
        for kind in inputs
        for (m, k), oldest_sm in shapes.items()
    )
    return {form.name: form for form in forms}


def mma_form(name: str) -> MmaForm | None:
    """The form with a short name or a whole PTX spelling, in lower case; None where there is none."""
    words = [word for word in name.split(".") if word not in _WITHOUT_EFFECT_ON_LAYOUT]
    shapes = [word for word in words if re.fullmatch(r"m\d+n\d+k\d+", word)]
    majors = tuple(word for word in words if word in _USUAL_MAJORS) or _USUAL_MAJORS
    types = [word for word in words[1:] if word not in (*shapes, *_USUAL_MAJORS)]
    if words[:1] != ["mma"] or len(shapes) != 1 or len(majors) != 2 or len(types) not in (1, 4):
        return None
    usual = mma_forms().get(f"mma.{shapes[0]}.{_ptx_type(types[0] if len(types) == 1 else types[1])}")
    if usual is None:
        return None
    d, a, b, c = map(_ptx_type, types) if len(types) == 4 else (usual.d, usual.a, usual.b, usual.c)
    form = usual._replace(b=b, c=c, d=d, majors=majors)
    if form == usual:
        return usual
    inputs, accumulators, _ = next(row for row in _FORMS if a in row[0])
    widens = form.in_quad_pairs and (c, d) == ("f16", "f32")
    if majors != _USUAL_MAJORS and not form.in_quad_pairs:
        raise LayoutError(f"{shapes[0]} of {a} takes A by rows and B by columns only. Use {_spelled(usual)}.")
    if b not in inputs or d not in accumulators or (c != d and not widens):
        raise LayoutError(f"{shapes[0]} has no form with the types {d}.{a}.{b}.{c}. Use {_spelled(usual)}.")
    return form._replace(name=_spelled(form))


def mma_instruction(form: MmaForm, chip: Architecture) -> Instruction:
    a, b, c, d = map(dtype, (form.a, form.b, form.c, form.d))
    if form.in_quad_pairs:
        left = _quad_pair_input(a, k_in_registers=form.majors[0] == "row")
        right = _quad_pair_input(b, k_in_registers=form.majors[1] == "col")
        results = {"D": _quad_pair_result(d)} | ({} if c == d else {"C": _quad_pair_result(c)})
    else:
        left, right = _input(form.m, form.k, a), _input(8, form.k, b)
        registers = along(COLUMN, 1, 2) + along(ROW, 8, form.m)
        results = {"D": placed((1, form.m, 8), registers, along(COLUMN, 2, 8) + along(ROW, 1, 8), d)}
    fragments = {"A": left, "B": transposed(right), **results}
    return Instruction(
        form.name, chip, 32, form.m, 8, form.k, 4 if form.in_quad_pairs else 1, None, (), fragments
    )


def _ptx_type(word: str) -> str:
    """PTX's name for a type that is spelled as in Triton."""
    return {"fp8": "e4m3", "bf8": "e5m2"}.get(word) or re.sub("^i", "s", re.sub("^fp", "f", word))


def _spelled(form: MmaForm) -> str:
    return ".".join(
        ("mma.sync.aligned", f"m{form.m}n8k{form.k}", *form.majors, form.d, form.a, form.b, form.c)
    )


def _input(rows: int, k: int, kind: DType) -> Fragment:
    """Four lanes share a row, one register each; further registers go eight rows down, then along K."""
    width = max(1, REGISTER_BITS // kind.bits)
    registers = along(COLUMN, 1, width) + along(ROW, 8, rows) + along(COLUMN, 4 * width, k)
    return placed((1, rows, k), registers, along(COLUMN, width, 4 * width) + along(ROW, 1, 8), kind)


def _quad_pair_input(kind: DType, *, k_in_registers: bool) -> Fragment:
    in_registers, in_quad = (COLUMN, ROW) if k_in_registers else (ROW, COLUMN)
    lanes = along(in_quad, 1, 4) + along(BLOCK, 1, 4) + along(ROW, 4, 8)
    return placed((4, 8, 4), along(in_registers, 1, 4), lanes, kind)


def _quad_pair_result(kind: DType) -> Fragment:
    registers, in_quad = along(COLUMN, 1, 8), along(ROW, 1, 4)
    if kind.bits == 32:
        registers[1], in_quad[1] = in_quad[1], registers[1]
    return placed((4, 8, 8), registers, in_quad + along(BLOCK, 1, 4) + along(ROW, 4, 8), kind)
