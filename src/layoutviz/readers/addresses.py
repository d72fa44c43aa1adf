"""Byte addresses, one for each lane, as people type them or a kernel prints them."""

import re

from layoutviz.errors import LayoutError, shortened
from layoutviz.files import plain_typography
from layoutviz.limits import MAX_ADDRESS_BYTES, MAX_LANE_BASES

_LANES = 1 << MAX_LANE_BASES
_INACTIVE = ("-", "--", "x", "none", "null", "inactive")
_NAME = r"(?:byte[ _]?)?(?:address(?:es)?|addrs?|offsets?)"
_LABEL = rf"(?:(?:lane|thread|tid|t) ?[=:#]? ?)?([0-9]{{1,9}}) ?(?:[:,]? ?{_NAME} ?[:=]?|[:=]|->) ?"
_ITEM = rf"(?:{_LABEL})?([^ ,;]+)"
_HELP = "Give one byte address for each lane, in decimal or as 0x hex, or lines such as `5: 128`."


def read_addresses(text: str) -> list[int | None]:
    """Numbers apart by blanks, commas or lines, each perhaps after `lane:`; `-` marks an inactive lane."""
    if len(text) > MAX_ADDRESS_BYTES:
        raise LayoutError(f"The addresses are past the limit of {MAX_ADDRESS_BYTES >> 20} MB. {_HELP}")
    by_lane: dict[int, int | None] = {}
    lane, has_lane_column = -1, False
    for number, raw in enumerate(plain_typography(text).lower().splitlines(), 1):
        line = " ".join(re.sub(r"(?:#|//).*|[][(){}\"']", " ", raw).split())
        if not by_lane and re.fullmatch(rf"(?:lane|thread|tid) ?[,; ] ?{_NAME}", line):
            has_lane_column = True
            continue
        line = re.sub(rf"^{_NAME} ?(?:[:=]|$)", "", line)
        if has_lane_column:
            line = re.sub(r" ?[,; ] ?", ":", line, count=1)
        for label, word in (item.groups() for item in re.finditer(_ITEM, line)):
            lane = int(label) if label else lane + 1
            if lane >= _LANES:
                raise LayoutError(
                    f"Line {number} gives an address to lane {lane}, and a warp has at most {_LANES}. "
                    "Give the addresses of one instruction of one warp."
                )
            if lane in by_lane:
                raise LayoutError(f"Line {number} gives lane {lane} a second address. Give each lane one.")
            by_lane[lane] = _address(word, number)
    if all(address is None for address in by_lane.values()):
        raise LayoutError(f"There is no address. {_HELP}")
    return [by_lane.get(lane) for lane in range(max(by_lane) + 1)]


def _address(word: str, line: int) -> int | None:
    if word in _INACTIVE:
        return None
    if number := re.fullmatch(r"(?:0x([0-9a-f]{1,16})|\+?([0-9]{1,20}))[ul]{0,3}", word):
        return int(number[1], 16) if number[1] else int(number[2])
    raise LayoutError(f"On line {line}, {shortened(word)!r} is not an address. {_HELP}")
