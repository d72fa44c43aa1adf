"""Ending a program that we started."""

import os
import signal
from contextlib import suppress
from subprocess import Popen


def kill_with_children(process: "Popen[bytes]") -> None:
    """For a process that leads its own group; where the system has no groups, it alone ends."""
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
