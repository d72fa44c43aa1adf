"""All that the report says of one kernel, gathered once for the terminal, the JSON and the pages."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from layoutviz.analysis.kernel import KernelAccess, KernelConversion, conversions, shared_accesses
from layoutviz.analysis.kernel_advice import BufferAdvice, kernel_advice
from layoutviz.analysis.kernel_ops import dot_operands, is_dot
from layoutviz.hardware.architectures import Architecture
from layoutviz.readers.kernel import Kernel, KernelLayout

_Item = TypeVar("_Item")


class Dot(NamedTuple):
    """The dots of a kernel that have the same layouts."""

    name: str
    operation: str
    lines: list[int]
    operands: tuple[KernelLayout, ...]  # A, B and C
    dtypes: tuple[str, ...]
    reason: str  # why it cannot be drawn


class Findings(NamedTuple):
    kernel: Kernel
    prefix: str  # sets names apart where there are several kernels
    dots: list[Dot]
    accesses: list[KernelAccess]
    conversions: list[KernelConversion]
    advice: list[BufferAdvice]

    def name(self, named: KernelLayout | Dot) -> str:
        return self.prefix + named.name

    @property
    def alike_accesses(self) -> list[list[KernelAccess]]:
        return grouped(self.accesses, lambda each: (each.name, each.shared, each.registers, each.counted))


def grouped(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[list[_Item]]:
    groups: dict[Hashable, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def examine(kernels: Sequence[Kernel], arch: Architecture | None, suggest: bool) -> list[Findings]:
    seen: Counter[str] = Counter()
    found = []
    for kernel in kernels:
        seen[kernel.name] += 1
        prefix = f"{kernel.name}{f'~{seen[kernel.name]}' * (seen[kernel.name] > 1)}/" * (len(kernels) > 1)
        accesses = shared_accesses(kernel, arch)
        advice = kernel_advice(accesses) if suggest else []
        found.append(Findings(kernel, prefix, _dots(kernel), accesses, conversions(kernel), advice))
    return found


def _dots(kernel: Kernel) -> list[Dot]:
    dots: dict[tuple[KernelLayout, ...], Dot] = {}
    for op in filter(is_dot, kernel.ops):
        values = dot_operands(op)
        operands = tuple(value.layout for value in values if value.layout)
        if operands not in dots:
            dtypes = tuple(value.dtype or "" for value in values)
            dots[operands] = Dot(
                f"dot{len(dots) + 1}", op.name, [], operands, dtypes, _why_not_drawn(operands)
            )
        dots[operands].lines.append(op.line)
    return list(dots.values())


def _why_not_drawn(operands: tuple[KernelLayout, ...]) -> str:
    if len(operands) < 3:
        return "The IR does not tell the layouts of its operands."
    for name, operand in zip("ABC", operands, strict=True):
        if operand.layout is None:
            return f"{name} is {operand.name}. {operand.reason}"
    a, b, c = (operand.shape for operand in operands)
    if min(map(len, (a, b, c))) < 2 or (a[-2], b[-1], a[-1]) != (*c[-2:], b[-2]):
        return "Its operands are packed, so their shapes do not line up; each is drawn by itself."
    if operands[2].space != "register" or any(operand.alloc_shape for operand in operands):
        return "An operand is a view of part of a buffer, or C is not in registers."
    return ""


def as_json(everything: Sequence[Findings], suggest: bool) -> dict[str, Any]:
    lists: dict[str, list[dict[str, Any]]] = {
        key: [] for key in ("kernels", "not_drawn", "dots", "accesses", "not_judged", "conversions")
    }
    layouts, suggestions = {}, []
    for found in everything:
        kernel = found.kernel
        whose = {"kernel": found.prefix.rstrip("/") or kernel.name}
        lists["kernels"].append(whose | {"target": kernel.target, "num_warps": kernel.num_warps})
        for each in kernel.layouts:
            if each.layout:
                layouts[found.name(each)] = each.layout.to_json() | layout_facts(each)
            else:
                lists["not_drawn"].append(
                    {"name": found.name(each), **layout_facts(each), "reason": each.reason}
                )
        lists["dots"] += [
            {"name": found.name(dot), "lines": dot.lines, "operands": [*map(found.name, dot.operands)]}
            for dot in found.dots
        ]
        for access in found.accesses:
            lists["accesses" if access.cost else "not_judged"].append(whose | access.to_json())
        lists["conversions"] += [whose | each.to_json() for each in found.conversions]
        suggestions += [
            suggestion.to_json() | whose | {"line": buffer.line, "replaces": buffer.shared.name}
            for buffer in found.advice
            for suggestion in buffer.advice.suggestions
        ]
    return {"layouts": layouts, **lists, **({"suggestions": suggestions} if suggest else {})}


def layout_facts(layout: KernelLayout) -> dict[str, Any]:
    """A view of part of a buffer also has `alloc_shape`, which its bases describe."""
    return {
        "shape": list(layout.shape),
        **({"alloc_shape": list(layout.alloc_shape)} if layout.alloc_shape else {}),
        "layout": layout.text,
        "space": layout.space,
        "dtypes": list(layout.dtypes),
        "lines": list(layout.lines),
        "sources": list(layout.sources),
    }
