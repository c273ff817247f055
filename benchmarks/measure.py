"""Timing whole processes, and sampling their memory."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.1


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int  # Resident, summed over the process and its children.
    output: str = ""


class Result(NamedTuple):
    work: str
    cost: Cost
    against: str = ""
    baseline: Cost | None = None
    target: float | None = None  # The most that the ratio may be.


def doxtrend(home: Path, command: str, *arguments: object) -> Cost:
    return python(Path(sys.executable).with_name("doxtrend"), command, "--home", home, *arguments)


def python(*arguments: object) -> Cost:
    line = [sys.executable, *map(str, arguments)]
    samples, ended = [0], threading.Event()
    start = time.perf_counter()
    process = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def sample() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                samples.append(sum(p.memory_info().rss for p in (parent, *parent.children())))

    threading.Thread(target=sample, daemon=True).start()
    output, errors = process.communicate()
    seconds = time.perf_counter() - start
    ended.set()
    if process.returncode:
        sys.exit(f"{' '.join(line)} failed:\n{errors}")
    return Cost(seconds, max(samples), output)


def self_timed(*arguments: object) -> Cost:
    """For a process that prints the seconds of its work, start-up aside."""
    cost = python(*arguments)
    return cost._replace(seconds=float(cost.output))


def side_by_side(repeat: int, *works: Callable[[], Cost]) -> list[Cost]:
    """The works take turns, so that a change in the machine's load meets them all."""
    rounds = [[work() for work in works] for _ in range(repeat)]
    return [_typical(costs) for costs in zip(*rounds, strict=True)]


def _typical(costs: Iterable[Cost]) -> Cost:
    seconds, peaks, _ = zip(*costs, strict=True)
    return Cost(median(seconds), max(peaks))
