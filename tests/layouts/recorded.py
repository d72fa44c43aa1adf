"""Triton 3.9's answers, as oracle/record.py wrote them."""

import json
from pathlib import Path

CASES = [json.loads(line) for line in Path(__file__).with_name("triton_bases.jsonl").read_text().splitlines()]
FAMILIES = sorted({case["family"] for case in CASES})


def cases_of(family):
    return [case for case in CASES if case["family"] == family]
