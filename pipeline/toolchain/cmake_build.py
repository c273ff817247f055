"""Configuring, building and testing a copy of a checkout with the user's own CMake."""

import os
import re
import shlex
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.ingest.fetching.local_git import git_environment
from doxtrend.pipeline.terminal.progress import Advance, progress_bar
from doxtrend.pipeline.toolchain.cmake_cache import Configured
from doxtrend.pipeline.toolchain.cmake_copy import CMakeCopy, bracketed
from doxtrend.pipeline.toolchain.records import Records, read_records
from doxtrend.pipeline.toolchain.sandbox import Sandbox

SECONDS_OF_A_TEST = 120  # A test with no TIMEOUT of its own fails after so long.

_HERE = Path(__file__).parent
_NO_CACHES = {"CCACHE_DISABLE": "1", "SCCACHE_RECACHE": "1", "BUILDCACHE_DISABLE": "true"}
_NOT_PASSED_ON = re.compile(r"MAKEFLAGS|NINJA_STATUS|CMAKE_\w+_LAUNCHER|CMAKE_GENERATOR.*")
_STEP = re.compile(rb"^\[ *(\d+)(?:%|/(\d+))\]", re.MULTILINE)
_RESULT = re.compile(r"Test +#(\d+): (.+?) \.*(?: +(Passed)|\*\*\*)")
_ERROR = re.compile(r"error\b|Error\b|undefined reference|multiple definition")
_LINES_OF_AN_ERROR = 8
_SECONDS_BETWEEN_LOOKS = 0.5

_STEPS = 300_000  # These take under a hundredth of a second.
_MOST_DRIFT = 1.3  # The samples are rough, and often differ by less than this on a steady machine.
_LEAST_SAMPLES = 8


class Timing(NamedTuple):
    cpu: float
    wall: float
    # This is the machine's mean speed during the run, or None for a short run.
    speed: float | None = None


class Outcome(NamedTuple):
    timing: Timing
    is_done: bool
    log: str

    @property
    def error(self) -> str:
        """The lines of the log from its first error on."""
        lines = [
            line for line in self.log.splitlines() if len(line) < 500 and "launcher.py" not in line
        ]
        first = next((n for n, line in enumerate(lines) if _ERROR.search(line)), None)
        if first is None:
            return "\n".join(lines[-_LINES_OF_AN_ERROR:])
        return "\n".join(lines[first : first + _LINES_OF_AN_ERROR])


class Builder:
    def __init__(self, configured: Configured, sandbox: Sandbox, cores: int, *, may_inline: bool):
        self.configured, self.sandbox, self._cores = configured, sandbox, cores
        self.copy = CMakeCopy(configured, sandbox)
        self._records = sandbox.folder / "records"
        inlining = "allowed" if may_inline else "refused"
        script = [sys.executable, "-I", "-S", str(_HERE / "launcher.py")]
        self._launcher = shlex.join([*script, str(self._records), inlining])
        (temporary := sandbox.folder / "tmp").mkdir()
        inherited = {n: v for n, v in git_environment({}).items() if not _NOT_PASSED_ON.match(n)}
        own = {"TMPDIR": str(temporary), "GIT_OPTIONAL_LOCKS": "0", "LC_MESSAGES": "C"}
        self._environment = inherited | _NO_CACHES | own

    @property
    def has_clang(self) -> bool:
        """Whether the compiler is clang, which trial.cmake notes in a file for the launcher."""
        return (self.sandbox.folder / "CXX-is-clang").exists()

    def start_afresh(self) -> None:
        self.copy.empty_build()
        shutil.rmtree(self._records, ignore_errors=True)
        self._records.mkdir()

    def configure(self, code: str, options: dict[str, str]) -> Outcome:
        """Runs CMake with this code at the top project. What was built before stays."""
        folder, variable = self.sandbox.folder, self.configured.include_of_the_project
        # The code has a file of its own, since it may end early with return().
        (folder / "code.cmake").write_bytes(os.fsencode(code))
        files = [
            *self.copy.option(variable).split(";"),
            _HERE / "trial.cmake",
            folder / "code.cmake",
        ]
        includes = "".join(f"include({bracketed(str(file))})\n" for file in files if file)
        (folder / "included.cmake").write_bytes(os.fsencode(includes))
        own = {
            variable: str(folder / "included.cmake"),
            "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
            "DOXTREND_SANDBOX": str(folder),
            "DOXTREND_CHECKOUT": str(self.copy.checkout),
            "DOXTREND_LAUNCHER": self._launcher,
        }
        (folder / "cache.cmake").write_bytes(os.fsencode(self.copy.initial_cache(own | options)))
        line = [self.configured.cmake, "-C", str(folder / "cache.cmake")]
        line += ["-G", self.configured.generator, "-S", str(self.copy.source), "-B", "."]
        return self._run(line)

    def build(self, title: str) -> tuple[Outcome, Records]:
        """Builds the copy. It goes on after an error, so that one build shows all that fails."""
        configured = self.configured
        line = [configured.cmake, "--build", ".", "--parallel", str(self._cores)]
        line += ["--config", configured.configuration] if configured.configuration else []
        line += ["--", "-k", *(["0"] if configured.generator.startswith("Ninja") else [])]
        with progress_bar(title) as advance:
            outcome = self._run(line, advance)
        records = read_records(self._records)
        for file in records.failed:  # The next build repeats these, unless they have left the plan.
            file.unlink()
        timing = outcome.timing._replace(cpu=outcome.timing.cpu - records.overhead)
        return outcome._replace(timing=timing), records

    def test(self, numbers: list[int] | None = None) -> dict[int, tuple[str, bool]]:
        """Returns the name of each test, and whether it has passed.

        They run one at a time, since those of many projects share files.
        """
        line = [self.configured.ctest, "--timeout", str(SECONDS_OF_A_TEST)]
        line += ["-C", self.configured.configuration] if self.configured.configuration else []
        line += ["-I", ",".join(map(str, [0, 0, 0, *numbers]))] if numbers else []
        results = _RESULT.findall(self._run(line).log)
        return {int(number): (name, bool(passed)) for number, name, passed in results}

    def _run(self, line: list[str], advance: Advance | None = None) -> Outcome:
        log, processes = self.sandbox.folder / "log", self.sandbox.processes
        log.write_bytes(b"")

        def work() -> tuple[int, Timing]:
            with processes.working():
                start = time.monotonic()
                status, cpu = processes.run(line, self.copy.build, self._environment, log)
                return status, Timing(cpu, time.monotonic() - start)

        pool = ThreadPoolExecutor(1)
        running = pool.submit(work)
        pool.shutdown(wait=False)  # After an interrupt, the owner of the sandbox ends it.
        speeds = []
        while wait([running], timeout=_SECONDS_BETWEEN_LOOKS).not_done:
            speeds.append(sample_speed())
            if advance and (steps := _STEP.findall(log.read_bytes())):
                advance(int(steps[-1][0]), int(steps[-1][1] or 100), "")
        status, timing = running.result()
        said = self.sandbox.shown(log.read_text(errors="replace"))
        return Outcome(timing._replace(speed=mean_speed(speeds)), status == 0, said)


def sample_speed() -> float:
    """Measures the machine's speed, which on a shared host can halve between two builds."""
    start = time.thread_time()
    sum(range(_STEPS))
    return _STEPS / max(time.thread_time() - start, 1e-6)


def mean_speed(samples: list[float]) -> float | None:
    return sum(samples) / len(samples) if len(samples) >= _LEAST_SAMPLES else None


def speed_ratio(earlier: float | None, later: float | None) -> float | None:
    """Returns how many times as fast the machine has become, or None unless that is clear."""
    if not (earlier and later) or 1 / _MOST_DRIFT < later / earlier < _MOST_DRIFT:
        return None
    return later / earlier
