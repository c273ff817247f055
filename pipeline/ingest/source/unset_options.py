"""Finding the macros that nothing sets, and whose absence hides much of the build.

Without compile commands, a build's own -D flags are unknown. So each macro that hid an include
is tried on some of the units that met it, to see how much more they would read.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.search import File, Link
from doxtrend.pipeline.cpp.preprocessor.walk import Walk
from doxtrend.pipeline.cpp.words import CPP, STANDARD_HEADERS
from doxtrend.pipeline.ingest.source.files import CodeFiles
from doxtrend.pipeline.ingest.source.units import Build
from doxtrend.pipeline.ingest.source.walking import Walked, Walks
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.languages import is_source
from doxtrend.pipeline.text.wording import abridged
from doxtrend.pipeline.weights.profile import Scale, load_profile

_OF_ANOTHER_PLATFORM = re.compile(
    r"_.*|(?:.*_)?(?:WIN(?:DOWS|32|64|CE|RT)?|MSVC|MINGW\d*|CYGWIN|APPLE|MAC(?:OSX?)?|OSX|IOS|DARWIN"
    r"|\w*BSD|SOLARIS|SUNOS|AIX|HPUX|HAIKU|QNX|VXWORKS|ANDROID|FUCHSIA|EMSCRIPTEN|WASM|CHROMIUM"
    r"|ARM\d*|AARCH64|PPC\d*|POWER\d*|MIPS\d*|RISCV|S390X?|DOS|OS2|VMS|DOXYGEN|SWIG)(?:_.*)?",
    re.IGNORECASE,
)
_BITS = {name: 1 << number for number, name in enumerate(sorted(STANDARD_HEADERS))}
_UNITS_TRIED = 6
_LEAST_EFFORT, _TIMES_THE_EFFORT = 300_000, 20  # These bound the trials by the walks of all units.
_SHARE_OF_BYTES = 0.05
_FEWEST_BYTES = 10_000
_SHARE_OF_UNITS = 0.25


class UnsetOption(NamedTuple):
    name: str
    findings: list[Diagnostic]  # Each file has one if the macro hides its includes, or brings it.
    links: set[Link]  # The units would take these includes besides.


class _Gain(NamedTuple):
    """What a unit would read besides, with the macro."""

    bytes: int
    files: set[File]
    links: set[Link]
    was_empty: bool  # Without it, the unit includes nothing at all.


def unset_options(walks: Walks, build: Build, files: CodeFiles) -> Iterator[UnsetOption]:
    units, meeting = walks.of_units, defaultdict(list)
    for walked in units:
        for name in walked.walk.unset.keys() - build.set_macros:
            meeting[name].append(walked)
    weigher, reached = _Weigher(files, walks), walks.read_by_units
    whole = sum(weigher.bytes_of(*(walked.walk for walked in units))) if meeting else 0
    names = sorted(filterfalse(_OF_ANOTHER_PLATFORM.fullmatch, meeting))
    effort_left = max(_LEAST_EFFORT, _TIMES_THE_EFFORT * sum(map(_effort, units)))
    for place, name in enumerate(names):
        affected = meeting[name]
        if (effort_left := effort_left - sum(map(_effort, _sample(affected)))) < 0:
            yield _untried(names[place:], units)
            return
        gains = [weigher.gain(one, build, name) for one in _sample(affected)]
        each_stands_for = len(affected) / len(gains)
        more_bytes = each_stands_for * sum(gain.bytes for gain in gains)
        reaching_more = each_stands_for * sum(bool(gain.files) for gain in gains)
        hiding = {file for one in affected for file in one.walk.unset[name]}
        is_widespread = reaching_more >= _SHARE_OF_UNITS * len(units) and not all(
            is_source(file.path) for file in hiding
        )
        is_large = more_bytes >= max(_SHARE_OF_BYTES * whole, _FEWEST_BYTES)
        if is_widespread or is_large or any(gain.was_empty for gain in gains):
            message = (
                f"Nothing sets {name}, whose absence hides includes from {len(affected):,} of"
                f' {len(units):,} units. If the build sets it, add defines = ["{name}"] to the'
                f' settings, or give --compile-commands. If not, add undefines = ["{name}"].'
            )
            hidden = hiding.union(*(gain.files - reached for gain in gains))
            findings = [Diagnostic("unset_option", file.path, message) for file in hidden]
            yield UnsetOption(name, findings, set[Link]().union(*(gain.links for gain in gains)))


def _effort(walked: Walked) -> int:
    return len(walked.walk.taken) + len(walked.walk.unset)


def _untried(names: list[str], units: list[Walked]) -> UnsetOption:
    message = (
        f"Nothing sets {abridged(names)}, whose absence hides includes. They are too many to try"
        " each. Give --compile-commands, or the settings `defines` and `undefines`."
    )
    wanted = set(names)
    hiding = {f for one in units for n in one.walk.unset.keys() & wanted for f in one.walk.unset[n]}
    return UnsetOption(
        names[0], [Diagnostic("unset_option", f.path, message) for f in hiding], set()
    )


def _sample(affected: list[Walked]) -> list[Walked]:
    """Picks units from all over the list, and the one that includes least."""
    spread = affected[:: max(len(affected) // _UNITS_TRIED, 1)][:_UNITS_TRIED]
    least = min(affected, key=lambda one: len(one.walk.taken))
    return spread if any(one is least for one in spread) else [*spread, least]


class _Weigher:
    def __init__(self, files: CodeFiles, walks: Walks) -> None:
        self._files, self._walker = files, walks.walker
        self._code_bytes = cache(self._code_bytes_of)

    def gain(self, before: Walked, build: Build, name: str) -> _Gain:
        trial = build.alone(before.unit.file, name)
        after = self._walker.walk(trial.file, trial.configuration)
        # A macro that swaps one header for another chooses between two whole configurations.
        if not before.walk.entered <= after.entered or len(after.errors) > len(before.walk.errors):
            return _Gain(0, set(), set(), False)
        with_macro, without = self.bytes_of(after, before.walk)
        was_empty = bool(after.taken) and not before.walk.taken
        had = {link.include for link in before.walk.taken}
        links = {link for link in after.taken if link.include not in had}
        return _Gain(with_macro - without, after.entered - before.walk.entered, links, was_empty)

    def bytes_of(self, *walks: Walk) -> list[int]:
        sets = [sum(_BITS.get(name, 0) for name in one.externals) for one in walks]
        own = [sum(map(self._code_bytes, one.entered)) for one in walks]
        return list((_standard_scale().weigh(sets) + own).tolist())

    def _code_bytes_of(self, file: File) -> int:
        scan = self._files.scans.get(file.path)
        return scan.listing.code_bytes if scan else 0


@cache
def _standard_scale() -> Scale:
    return Scale(load_profile(None), CPP, list(_BITS))
