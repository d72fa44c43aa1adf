"""`instr` either draws an instruction or lists them."""

from typing import Any

from layoutviz.api import instr
from layoutviz.errors import LayoutError
from layoutviz.hardware.architectures import architecture, architectures
from layoutviz.hardware.instructions import instruction_names
from layoutviz.output.figure import Figure


def draw_or_list(name: str | None = None, list_names: bool = False, **options: Any) -> Figure | str:
    if not list_names:
        if name is None:
            raise LayoutError(
                "instr needs a NAME, such as v_mfma_f32_32x32x8_f16. instr --list shows them all."
            )
        return instr(name, **options)
    chips = [architecture(options["arch"])] if "arch" in options else architectures()
    owners: dict[str, list[str]] = {}
    for chip in chips:
        for found in instruction_names(chip):
            if (name or "").lower() in found:
                owners.setdefault(found, []).append(chip.name)
    if not owners:
        raise LayoutError(f"No instruction has '{name}' in its name. Leave the name out to list them all.")
    if len(chips) == 1:
        return "\n".join(owners)
    width = max(map(len, owners))
    return "\n".join(f"{found:{width}}  {' '.join(names)}" for found, names in owners.items())
