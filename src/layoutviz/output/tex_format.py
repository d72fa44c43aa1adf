"""A cached TeX format with the preamble already loaded, which spares each run the loading of TikZ.

The cache only ever saves time: an entry that is stale, damaged or cannot be written is passed over.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from layoutviz.errors import RenderError
from layoutviz.files import write_whole
from layoutviz.output.tex_process import JOB, run_tex

_KEPT_FORMATS = 4


def cache_folder() -> Path:
    if chosen := os.environ.get("LAYOUTVIZ_CACHE"):
        return Path(chosen).absolute()
    usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA", "~")}
    base = os.environ.get("XDG_CACHE_HOME") or usual.get(sys.platform, "~/.cache")
    return Path(os.path.expanduser(base), "layoutviz").absolute()


def preloaded_format(
    program: str, preamble: str, scratch: Path, meanwhile: Callable[[], object]
) -> Path | None:
    """The format for this TeX and preamble, made in `scratch` if need be; None where there is none."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith("TEX"))
    identity = ascii((os.path.realpath(program), settings, preamble))
    path = cache_folder() / f"preamble-{crc32(identity.encode()):08x}.fmt"
    with suppress(OSError, ValueError):
        record = path.with_suffix(".record").read_text(encoding="utf-8")
        sources = [line.split(" ", 2)[2] for line in record.splitlines()[2:] if line.count(" ") >= 2]
        if record == _record(identity, path.read_bytes(), sources):
            return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    if not os.access(path.parent, os.W_OK):
        return None
    if not run_tex(program, preamble + "\\dump\n", scratch, ["-ini", "-recorder", "&pdflatex"], meanwhile):
        return None
    try:
        _store(path, identity, scratch, program)
    except (OSError, ValueError, RenderError):
        return None
    return path


def _store(path: Path, identity: str, scratch: Path, program: str) -> None:
    recorded = (scratch / f"{JOB}.fls").read_text(encoding="utf-8").splitlines()
    inputs = {line.removeprefix("INPUT ") for line in recorded if line.startswith("INPUT ")}
    sources = sorted(name for name in {program, *inputs} if os.path.isabs(name) and scratch.name not in name)
    content = (scratch / f"{JOB}.fmt").read_bytes()
    write_whole(path, content)
    write_whole(path.with_suffix(".record"), _record(identity, content, sources).encode())
    formats = sorted(path.parent.glob("preamble-*.fmt"), key=os.path.getmtime)
    for old in formats[:-_KEPT_FORMATS]:
        old.unlink()
        old.with_suffix(".record").unlink(missing_ok=True)


def _record(identity: str, content: bytes, sources: list[str]) -> str:
    """Everything that the format came from, down to each file that TeX read, and its checksum."""
    stamps = [f"{(stat := os.stat(name)).st_size} {stat.st_mtime_ns} {name}" for name in sources]
    return "\n".join([identity, f"{crc32(content):08x} {len(sources)}", *stamps])
