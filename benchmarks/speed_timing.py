"""Time a command with all the processes that it starts."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """The greatest sum of resident memory over all its processes. Pages that they share count in each."""
    output: str


def measure(*command: object, cwd: Path) -> Cost:
    """Run a command, which must succeed. Python may cache its bytecode, as it does in an installation."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as output:
        start, ended, sizes = time.perf_counter(), threading.Event(), [0]
        process = psutil.Popen(
            list(map(str, command)), cwd=cwd, env=environment, stdout=output, stderr=subprocess.STDOUT
        )
        watcher = threading.Thread(target=_watch, args=(process, ended, sizes))
        watcher.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        ended.set()
        watcher.join()
        output.seek(0)
        text = output.read().decode(errors="replace")
    if status:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{text[-3000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(sizes) / 1e6, text)


def _watch(process: psutil.Process, ended: threading.Event, sizes: list[int]) -> None:
    while not ended.wait(SAMPLE_SECONDS):
        with suppress(psutil.NoSuchProcess):
            sizes.append(sum(map(_resident, [process, *process.children(recursive=True)])))


def _resident(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.NoSuchProcess:
        return 0


def medians(repeats: int, *sides: Callable[[], Cost]) -> list[Cost]:
    """Each side's run with the median time. The sides take turns, so that a slow spell falls on all."""
    turns = [[side() for side in sides] for _ in range(repeats)]
    return [sorted(runs, key=lambda cost: cost.seconds)[repeats // 2] for runs in zip(*turns, strict=True)]


def median(repeats: int, run: Callable[[], Cost]) -> Cost:
    return medians(repeats, run)[0]


def snakemake(study: Path, *targets: object) -> Cost:
    return measure(sys.executable, "-m", "snakemake", *targets, "--cores", 2, cwd=study)


def earned(study: Path, *arguments: object) -> Cost:
    return measure(sys.executable, "-m", "earned", *arguments, cwd=study)
