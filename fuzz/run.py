"""One target under Atheris. Usage: python -m fuzz.run TARGET CORPUS [libFuzzer's options]"""

import os
import pkgutil
import sys
import tempfile
from importlib import import_module

import atheris

# The package imports lazily, and Atheris sees only what is imported here.
with atheris.instrument_imports(include=["layoutviz"]):
    package = import_module("layoutviz")
    for module in pkgutil.walk_packages(package.__path__, "layoutviz."):
        if module.name.split(".")[1] not in ("sphinx", "mkdocs", "cli") and ".charts" not in module.name:
            import_module(module.name)
    from fuzz.targets import TARGETS

with tempfile.TemporaryDirectory() as empty:
    os.chdir(empty)
    atheris.Setup([sys.argv[0], *sys.argv[2:]], TARGETS[sys.argv[1]])
    atheris.Fuzz()
