"""Record Triton's answers as the tests' fixtures, so that the tests need no Triton."""

import json
import os
import random
import re
import tempfile
from pathlib import Path

import kernels
import triton
from ask_triton import ask
from cases import FAMILIES, random_case
from triton.backends.compiler import GPUTarget

ROOT = Path(__file__).resolve().parent.parent
CASES_PER_FAMILY = 16
MATMUL = {"a": "*fp16", "b": "*fp16", "c": "*fp16", "n": "i32", "k": "i32"}
LARGE = {"BLOCK_M": 128, "BLOCK_N": 128, "BLOCK_K": 64}
DUMPS = {
    "docs/examples/matmul.ttgir": (kernels.matmul, MATMUL, LARGE, GPUTarget("hip", "gfx942", 64)),
    "docs/examples/scores.ttgir": (
        kernels.scores,
        {"q": "*fp16", "k": "*fp16", "out": "*fp32", "keys": "i32"},
        {"BLOCK_M": 128, "BLOCK_N": 64, "DEPTH": 64},
        GPUTarget("hip", "gfx942", 64),
    ),
    "tests/readers/dumps/matmul-sm80.ttgir": (kernels.matmul, MATMUL, LARGE, GPUTarget("cuda", 80, 32)),
    "tests/readers/dumps/matmul-sm100.ttgir": (kernels.matmul, MATMUL, LARGE, GPUTarget("cuda", 100, 32)),
    "tests/readers/dumps/center_rows-gfx1100.ttgir": (
        kernels.center_rows,
        {"x": "*fp32", "y": "*fp32"},
        {"ROWS": 16, "COLUMNS": 64},
        GPUTarget("hip", "gfx1100", 32),
    ),
}


def answered_cases(family):
    rng, count = random.Random(f"fixtures {family}"), 0
    while count < CASES_PER_FAMILY:
        case = random_case(rng, family)
        if answer := ask(case):
            count += 1
            yield {"family": family, "layout": case["layout"], "shape": case["shape"]} | answer


def ttgir(kernel, arguments, constants, target):
    """With every argument a multiple of 16, and source paths without this machine's folders."""
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(arguments))}
    signature = arguments | dict.fromkeys(constants, "constexpr")
    source = triton.compiler.ASTSource(kernel, signature, constants, aligned)
    text = triton.compile(source, target=target).asm["ttgir"]
    return re.sub(r'"[^"]*/(kernels\.py|triton/language/\w+\.py)"', r'"\1"', text).rstrip() + "\n"


def write(name, text):
    path = ROOT / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    print("Wrote", name)


def main():
    lines = (
        json.dumps(case, separators=(",", ":")) for family in FAMILIES for case in answered_cases(family)
    )
    write("tests/layouts/triton_bases.jsonl", "\n".join(lines) + "\n")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        for name, dump in DUMPS.items():
            write(name, ttgir(*dump))


if __name__ == "__main__":
    main()
