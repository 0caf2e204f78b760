"""What the benchmarks share: running a command, and saying what it cost."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    megabytes: float


def timed(*command: str | Path, meanwhile: Callable[[], None] | None = None) -> Cost:
    """It must succeed. What it prints is thrown away, unless it fails."""
    with tempfile.TemporaryFile("w+") as log:
        began = time.monotonic()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        try:
            if meanwhile:
                meanwhile()
        except BaseException:
            child.kill()
            raise
        _, status, used = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()}")
    return Cost(time.monotonic() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)


def printed(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_front(front: str, folder: Path, companies: int, seed: int, *options: str) -> Path:
    """An exercise of eight pilots and eight ground vehicles for each company, with its terrain."""
    return Path(printed(front, "write", folder, f"--companies={companies}", f"--seed={seed}", *options).strip())
