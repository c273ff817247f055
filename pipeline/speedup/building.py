"""Configuring, building and testing the scratch copy with the user's own CMake."""

import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.proof.processes import Processes
from doxtrend.pipeline.ingest.fetching.mirror import git_environment
from doxtrend.pipeline.ingest.source.builds.compile_commands import Command, read_compile_commands
from doxtrend.pipeline.speedup.configured import Configured
from doxtrend.pipeline.speedup.confining import confined
from doxtrend.pipeline.speedup.copy import Copy, bracketed
from doxtrend.pipeline.speedup.described import DESCRIBING, ask_for_targets
from doxtrend.pipeline.speedup.pace import mean_pace, sample_pace

TRIAL_OPTION = "DOXTREND_TRIAL"  # The user's build may include an earlier plan, which stays off.

_MOVING_OUTPUTS = f"include({bracketed(str(Path(__file__).with_name('outputs.cmake')))})\n"
_NO_CACHES = {"CCACHE_DISABLE": "1", "SCCACHE_RECACHE": "1", "BUILDCACHE_DISABLE": "true"}
_NOT_PASSED_ON = re.compile(r"MAKEFLAGS|NINJA_STATUS|CMAKE_\w+_LAUNCHER|CMAKE_GENERATOR.*")
_STEP = re.compile(rb"^\[ *(\d+)(?:%|/(\d+))\]", re.MULTILINE)
_PASSED = re.compile(r"Test +#\d+: (.+?) \.* +Passed")
_ERROR = re.compile(r"error\b|Error\b|undefined reference|multiple definition")
_LINES_OF_AN_ERROR = 8
_SECONDS_BETWEEN_LOOKS = 0.5


class Timing(NamedTuple):
    cpu: float
    clock: float
    pace: float | None = None  # The machine had this meanwhile. A short run has none.


class Outcome(NamedTuple):
    timing: Timing
    is_done: bool
    log: str

    @property
    def error(self) -> str:
        """The lines of the log from its first error on."""
        lines = [line for line in self.log.splitlines() if len(line) < 500]
        first = next((n for n, line in enumerate(lines) if _ERROR.search(line)), None)
        if first is None:
            return "\n".join(lines[-_LINES_OF_AN_ERROR:])
        return "\n".join(lines[first : first + _LINES_OF_AN_ERROR])


class Builder:
    def __init__(
        self, configured: Configured, copy: Copy, scratch: Path, processes: Processes, cores: int
    ) -> None:
        self._configured, self._copy, self._scratch = configured, copy, scratch
        self._processes, self._cores = processes, cores
        (temporary := scratch / "tmp").mkdir()
        inherited = {n: v for n, v in git_environment({}).items() if not _NOT_PASSED_ON.match(n)}
        own = {"TMPDIR": str(temporary), "GIT_OPTIONAL_LOCKS": "0", "LC_MESSAGES": "C"}
        self.environment = inherited | _NO_CACHES | own

    def configure(self, plan: str = "") -> Outcome:
        """`plan` is CMake code. An existing build folder keeps what it has built."""
        cache, included = self._scratch / "cache.cmake", self._scratch / "included.cmake"
        theirs = self._copy.option("CMAKE_PROJECT_INCLUDE").split(";")
        includes = "".join(f"include({bracketed(one)})\n" for one in theirs if one)
        _write(included, includes + _MOVING_OUTPUTS + DESCRIBING + plan)
        _write(
            cache,
            self._copy.initial_cache(
                CMAKE_PROJECT_INCLUDE=str(included), DOXTREND_ROOT=str(self._copy.root)
            ),
        )
        ask_for_targets(self._copy.build)
        places = "-S", str(self._copy.source), "-B", str(self._copy.build)
        generator = "-G", self._configured.generator
        return self._run([self._configured.cmake, "-C", str(cache), *generator, *places])

    def build(self, advance: Callable[[int, int, str], None]) -> Outcome:
        line = [self._configured.cmake, "--build", ".", "--parallel", str(self._cores)]
        if configuration := self._configured.configuration:
            line += ["--config", configuration]
        return self._run(line, advance)

    def commands(self) -> list[Command]:
        wanted = self._configured.configuration, None
        return [c for c in read_compile_commands(self._copy.build) if c.configuration in wanted]

    def passing_tests(self, *flags: str) -> set[str]:
        """They run one at a time, since those of many projects share files."""
        configuration = self._configured.configuration
        line = [self._configured.ctest, *(("-C", configuration) if configuration else ()), *flags]
        return set(_PASSED.findall(self._run(line).log))

    def _run(
        self, line: list[str], advance: Callable[[int, int, str], None] | None = None
    ) -> Outcome:
        log = self._scratch / "log"
        log.write_bytes(b"")
        line = confined(line, str(self._scratch))

        def work() -> tuple[int, Timing]:
            with self._processes.working():
                start = time.monotonic()
                status, cpu = self._processes.run(line, self._copy.build, self.environment, log)
                return status, Timing(cpu, time.monotonic() - start)

        pool = ThreadPoolExecutor(1)
        running = pool.submit(work)
        pool.shutdown(wait=False)  # After an interrupt, the owner of the processes ends it.
        paces = []
        while wait([running], timeout=_SECONDS_BETWEEN_LOOKS).not_done:
            paces.append(sample_pace())
            if advance and (steps := _STEP.findall(log.read_bytes())):
                advance(int(steps[-1][0]), int(steps[-1][1] or 100), "")
        status, timing = running.result()
        timing = timing._replace(pace=mean_pace(paces))
        return Outcome(timing, status == 0, self._copy.shown(log.read_text(errors="replace")))


def _write(path: Path, text: str) -> None:
    path.write_bytes(os.fsencode(text))
