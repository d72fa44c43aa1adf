"""Whether a matmul's math fidelity suits its datatypes."""

from typing import NamedTuple

from layoutviz.perf.trace.chips import FIDELITIES

_WIDE = ("FLOAT32", "BFLOAT16", "BFLOAT8_B")
_BFP4 = "BFLOAT4_B"


class Verdict(NamedTuple):
    level: str  # "low", "ok", "high", or "" where none is possible
    note: str = ""


def _enough(reason: str) -> tuple[Verdict, Verdict]:
    """For HiFi3 and HiFi4, where HiFi2 would do."""
    return (
        Verdict("high", f"Lower the fidelity to HiFi2, which {reason} and peaks 1.5 times as high"),
        Verdict("high", f"Lower the fidelity to HiFi2, which {reason} and peaks twice as high"),
    )


_EXACT_AT_HIFI4 = Verdict("low", "HiFi4 keeps every bit of BF16 activations; use it unless FLOP-bound")
_TRY_LOFI = Verdict("ok", "With a BFP4 output LoFi may be accurate enough, at nearly twice the peak")
_LOFI_IS_ENOUGH = Verdict(
    "high", "Lower the fidelity to LoFi, which holds all of BFP4 weights and is far faster"
)
_FP32_LOSES = Verdict("low", "Below HiFi4 the FP32 inputs lose more bits; use HiFi4, or store them narrower")

# Each row has the verdicts for LoFi, HiFi2, HiFi3 and HiFi4.
_FP32_INPUT = (
    *(_FP32_LOSES,) * 3,
    Verdict("ok", "HiFi4 suits FP32 inputs; for more speed, convert them to BF16 or BFP8 and then use HiFi2"),
)
_BF16_TO_WIDE = (
    Verdict("low", "LoFi drops bits of BF16 activations; HiFi2 or HiFi4 is more accurate"),
    _EXACT_AT_HIFI4,
    _EXACT_AT_HIFI4,
    Verdict("ok", "HiFi2 would double the peak, at the cost of the activations' last bit"),
)
_BF16_TO_BFP4 = (
    Verdict("low", "Long sums lose accuracy at LoFi; try HiFi2 if K is large"),
    _TRY_LOFI,
    *_enough("very likely suffices for a BFP4 output"),
)
_WIDE_TO_WIDE = (
    Verdict("low", "LoFi drops the last two bits of the weights; use HiFi2 to keep them"),
    Verdict("ok"),
    *_enough("holds all of BFP8"),
)
_WIDE_TO_BFP4 = (
    Verdict("low", "Long sums lose a little accuracy at LoFi; try HiFi2 if K is large"),
    _TRY_LOFI,
    *_enough("holds all of BFP8"),
)
_BFP4_WEIGHTS = (Verdict("ok"), *(_LOFI_IS_ENOUGH,) * 3)


def fidelity_verdict(fidelity: str, datatypes: tuple[str, ...]) -> Verdict:
    left, right, output = datatypes
    for name in datatypes:
        if name not in _WIDE and name != _BFP4:
            return Verdict("", f"The math fidelity cannot be judged for {name or 'an unknown datatype'}")
    row: tuple[Verdict, ...]
    if left == "BFLOAT16":
        row = _BF16_TO_WIDE if output in _WIDE else _BF16_TO_BFP4
    elif right == _BFP4:
        row = _BFP4_WEIGHTS
    elif left == "FLOAT32":
        row = _FP32_INPUT
    else:
        row = _WIDE_TO_WIDE if output in _WIDE else _WIDE_TO_BFP4
    return row[FIDELITIES.index(fidelity)]
