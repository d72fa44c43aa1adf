import pytest

from layoutviz.perf.trace.chips import FIDELITIES
from layoutviz.perf.trace.fidelity import fidelity_verdict
from tests.perf.support import column, matmul

WEIGHTS = {"m": 32, "k": 4096, "n": 4096, "ns": 72_000}  # bound by DRAM


def config(text):
    return {"ATTRIBUTES": f"{{'program_config': '{text}'}}"}


@pytest.mark.parametrize(
    ("arguments", "starts"),
    [
        (WEIGHTS, ["Shard the weights"]),
        (WEIGHTS | {"types": "16 8 16"}, ["Shard the weights", "HiFi4 keeps every bit"]),
        (WEIGHTS | {"types": "16 8 16", "CORE_COUNT": 16}, ["Shard the weights"]),
        ({"ns": 20_000}, []),
        (
            {"ns": 75_000, "CORE_COUNT": 32, "MATH_FIDELITY": "HiFi4"},
            ["Use a larger grid", "Lower the fidelity"],
        ),
        ({}, ["The block sizes are fine"]),
        (
            {"memory": "DRAM DRAM L1", "types": "16 8 16", **config("")},
            ["Keep input 0 in L1", "Pass a program"],
        ),
        (config("in0_block_w=1;out_subblock_h=1;out_subblock_w=1"), ["Raise in0_block_w", "Enlarge the 1x1"]),
        (config("out_subblock_h=2"), ["Set in0_block_w", "Set both"]),
        (config("MinimalMatmulConfig(K_block_size=1;subblock_h=2;subblock_w=2)"), ["Raise K_block_size"]),
        ({"types": "32 32 32", "MATH_FIDELITY": "HiFi4"}, ["The block sizes", "HiFi4 suits FP32"]),
        ({"types": "8 8 u"}, ["The block sizes", "The math fidelity cannot be judged for UINT32"]),
        ({"code": "SparseMatmul"}, ["The trace does not say how many experts"]),
        ({"ns": ""}, []),
    ],
)
def test_advice_in_order(reported, arguments, starts):
    (advice,) = column(reported(matmul(**arguments)), "Advice")
    items = advice.split(" • ") if advice else []
    assert [item[: len(start)] for item, start in zip(items, starts, strict=True)] == starts


@pytest.mark.parametrize(
    ("datatypes", "levels"),
    [
        ("BFLOAT16 BFLOAT4_B BFLOAT16", "low low low ok"),
        ("BFLOAT16 BFLOAT8_B BFLOAT4_B", "low ok high high"),
        ("BFLOAT8_B BFLOAT8_B BFLOAT16", "low ok high high"),
        ("BFLOAT8_B BFLOAT8_B BFLOAT4_B", "low ok high high"),
        ("BFLOAT8_B BFLOAT4_B BFLOAT16", "ok high high high"),
        ("FLOAT32 FLOAT32 FLOAT32", "low low low ok"),
    ],
)
def test_fidelity_verdicts(datatypes, levels):
    assert [fidelity_verdict(name, tuple(datatypes.split())).level for name in FIDELITIES] == levels.split()
