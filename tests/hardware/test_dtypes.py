import pytest

from layoutviz.errors import LayoutError
from layoutviz.hardware.dtypes import dtype

SPELLINGS = {
    ("f64", 64): "fp64 float64",
    ("f32", 32): "FP32 tl.float32",
    ("xf32", 32): "tf32",
    ("f16", 16): "fp16 float16 torch.float16 half",
    ("bf16", 16): "BF16 bfloat16",
    ("fp8", 8): "fp8e4nv fp8e4b8 fp8e4b15 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ float8_e4m3fn e4m3",
    ("bf8", 8): "fp8e5 fp8e5b16 f8E5M2 f8E5M2FNUZ e5m2",
    ("e8m0", 8): "f8E8M0FNU",
    ("fp6", 6): "f6E2M3FN",
    ("bf6", 6): "f6E3M2FN",
    ("f4", 4): "fp4 f4E2M1FN e2m1",
    ("i1", 1): "int1 b1 bool",
    ("i8", 8): "int8 s8 si8 int8_t iu8",
    ("u8", 8): "uint8 ui8",
    ("i16", 16): "int16",
    ("i64", 64): "index int64",
    ("ptr", 64): "!tt.ptr<f16> *fp32",
}


@pytest.mark.parametrize("expected", SPELLINGS)
def test_spellings(expected):
    assert {dtype(name) for name in (expected[0], *SPELLINGS[expected].split())} == {expected}


@pytest.mark.parametrize("name", ["", "f17", "i3", "f8e9", None, 16, b"f16"])
def test_other_names_are_refused(name):
    with pytest.raises(LayoutError, match="Use f16"):
        dtype(name)
