"""Coverage-guided fuzzing of every reader, with Atheris.

Usage: python -m fuzz SECONDS [TARGET ...]
Inputs that crash, hang or take too much memory are kept under build/fuzz.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from fuzz.targets import ROOT, TARGETS

KEPT = ROOT / "build" / "fuzz"


def fuzz(name: str, seconds: int) -> bool:
    corpus, seeds = KEPT / name, TARGETS[name].seeds
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    words = {word for seed in seeds for word in re.findall(rb"[-#!]*[A-Za-z][\w.-]{1,30}", seed)}
    words |= {b"0", b"-1", b"3", b"64", b"1024", b"1048576", b"99999999999", b"1e308", b"nan"}
    dictionary = KEPT / f"{name}.dict"
    dictionary.write_bytes(b"".join(b'"%s"\n' % word for word in sorted(words)))
    options = [f"-max_total_time={seconds}", "-timeout=30", "-rss_limit_mb=1000", f"-dict={dictionary}"]
    done = subprocess.run(
        [sys.executable, "-m", "fuzz.run", name, str(corpus), *options, f"-artifact_prefix={KEPT / name}-"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    last = done.stderr.strip().splitlines()[-1:]
    failure = "\n".join([*done.stdout.splitlines()[-25:], *done.stderr.splitlines()[-12:]])
    print(f"{name}: FAILED\n{failure}" if done.returncode else f"{name}: {''.join(last)}", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda name: fuzz(name, int(sys.argv[1])), sys.argv[2:] or TARGETS))
    sys.exit(0 if all(passed) else 1)
