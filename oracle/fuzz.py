"""Compare layoutviz with Triton on seeded random layouts. Exits with 1 on any difference.

Each layout is read as MLIR and as Gluon's repr. For shared memory, Triton also reads what layoutviz prints.
"""

import argparse
import random
import sys
from collections import Counter

from ask_triton import ask, ask_gluon
from cases import FAMILIES, random_case

from layoutviz.errors import LayoutError
from layoutviz.readers.parse import parse, read_layout
from layoutviz.readers.printing import SharedEncoding, as_gluon, as_mlir


def ours(text, shape):
    try:
        layout = parse(text, shape)
    except LayoutError as error:
        return str(error)
    return layout.bases, layout.padding


def differences(case, answer):
    """Pairs of a text and what it gave instead of Triton's answer."""
    expected, shape = (answer["bases"], answer["padding"]), case["shape"]
    results = {text: ours(text, shape) for text in (case["layout"], answer["gluon"]) if text}
    if results[case["layout"]] == expected and "shared" in case["family"]:
        encoding = read_layout(case["layout"], shape).encoding
        if isinstance(encoding, SharedEncoding):
            mlir, gluon = as_mlir(encoding, shape), as_gluon(encoding, shape)
            for text, again in [(mlir, ask(case | {"layout": mlir})), (gluon, ask_gluon(gluon, shape))]:
                results[f"Triton on {text}"] = again and (again["bases"], again["padding"])
    return [(text, result) for text, result in results.items() if result != expected]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200, help="for each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--family", choices=FAMILIES, action="append")
    parser.add_argument("--refused", action="store_true", help="list what only Triton refuses")
    options = parser.parse_args()
    failed = False
    for family in options.family or FAMILIES:
        rng, counts = random.Random(f"{options.seed} {family}"), Counter()
        for _ in range(options.cases):
            case = random_case(rng, family)
            answer = ask(case)
            if answer is None:
                both = isinstance(ours(case["layout"], case["shape"]), str)
                counts["refused by both" if both else "refused by Triton only"] += 1
                if options.refused and not both:
                    print("Only Triton refuses", case["layout"], case["shape"])
                continue
            found = differences(case, answer)
            counts["DIFFERENT" if found else "equal"] += 1
            for text, result in found[: counts["DIFFERENT"] <= 3]:
                print(f"{text} {case['shape']}\n  expected {answer['bases']}\n  got      {result}")
        print(
            f"{family}: {', '.join(f'{count} {what}' for what, count in sorted(counts.items()))}", flush=True
        )
        failed |= bool(counts["DIFFERENT"]) or not counts["equal"]
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
