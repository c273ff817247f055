"""What a release asks of its compilers.

Which externals a unit includes depends on their macros, and their macros on what the unit defines
before them. So the units are walked, the compilers are asked about what the walks met, and the
units are walked again, until they meet nothing new.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from doxtrend.pipeline.cpp.preprocessor.macros import History
from doxtrend.pipeline.cpp.preprocessor.options import Options, SystemHeaders, Toolchain
from doxtrend.pipeline.cpp.preprocessor.program import Header
from doxtrend.pipeline.cpp.preprocessor.shipped import ShippedToolchain
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition
from doxtrend.pipeline.cpp.words import CPP, STANDARD_HEADERS
from doxtrend.pipeline.ingest.source.compiler.basics import Basics, Test, ask_basics, ask_tests
from doxtrend.pipeline.ingest.source.compiler.libraries import Libraries
from doxtrend.pipeline.ingest.source.compiler.probing import Macros, Probe, is_installed
from doxtrend.pipeline.ingest.source.compiler.remembering import Memory
from doxtrend.pipeline.ingest.source.compiler.running import (
    Compiler,
    NotAskedError,
    RefusedError,
    program_to_ask,
)

SWITCHED_OFF = "the setting ask_compiler is false"

_PLAIN_C = "plain c"  # No feature macro is added to the unit's own.
_A_NAME_OR_A_STRING = re.compile(r' *(?:[A-Za-z_]\w*|".*") *')

_FIRST_WITH_MODULES = 202002


@dataclass(eq=False)
class Driver:
    """A compiler with the flags that decide its macros, and what it has answered."""

    compiler: Compiler
    language: str
    basics: Basics
    answers: dict[Test, int | None] = field(default_factory=dict)
    open_tests: dict[Test, None] = field(default_factory=dict)  # Walks have met these since.


class AskedToolchain:
    def __init__(
        self,
        options: Options,
        driver: Driver,
        folders: tuple[str, ...],
        libraries: Libraries | None,
    ) -> None:
        """`folders` hold the externals. Until they are probed, the shipped macros stand in."""
        self._options, self._driver, self._libraries = options, driver, libraries
        self.is_cpp = options.is_cpp
        self.macros: dict[str, Definition | None] = {**driver.basics.macros, **dict(options.macros)}
        self.other_standards: Sequence[dict[str, Definition | None]] = ()
        year = int(driver.basics.macros.get("__cplusplus", "0").strip(" L"))
        flags = (*options.switches, *options.unknown_flags)
        self.has_modules = year >= _FIRST_WITH_MODULES or any("-fmodules" in f for f in flags)
        self._told = {"__cplusplus", *(name for name, _ in options.macros)}
        self._is_installed = cache(lambda name: is_installed(name, folders))
        self._basics = frozenset(driver.basics.macros.items()), tuple(driver.basics.operators)

    @property
    def identity(self) -> Hashable:
        return self._basics, self._libraries, tuple(self._driver.answers.items())

    def system_headers(self, features: Collection[str]) -> SystemHeaders:
        return self._libraries or ShippedToolchain(self._options).system_headers(features)

    def has_header(self, name: str) -> bool | None:
        if self._is_installed(name):
            return True
        return None if self._options.unknown_flags or name.startswith(("/", "../")) else False

    def has_test(self, operator: str) -> bool:
        return operator in self._driver.basics.operators

    def answer(self, operator: str, operand: str) -> int | None:
        if (operator, operand) not in self._driver.answers:
            self._driver.open_tests[operator, operand] = None
        return (
            None if self._options.unknown_flags else self._driver.answers.get((operator, operand))
        )

    def why_unknown(self, name: str) -> str | None:
        if (unknown := self._options.unknown_flags) and name not in self._told:
            return f"{name} may depend on {unknown[0]}, which is not understood"
        return None


class Reading(NamedTuple):
    """One file with one command's flags."""

    path: str
    options: Options


class _Setup(NamedTuple):
    """A compiler with its outside folders. Units that share one find the same externals."""

    driver: Driver
    compiler: Compiler  # The compiler has flags for the folders outside source and build.
    folders: tuple[str, ...]


class Questions:
    def __init__(
        self,
        memory: Memory,
        is_allowed: bool,
        untrusted: Collection[str],
        is_outside: Callable[[str], bool],
    ) -> None:
        """`is_outside` tells whether a location is neither in the source nor in the build."""
        self._memory, self._is_allowed = memory, is_allowed
        self._untrusted, self._is_outside = untrusted, is_outside
        self._drivers: dict[Options, Driver | str] = {}
        self._setup = cache(self._setup_of)
        self._externals: dict[object, dict[str, None]] = defaultdict(dict)
        self._probed: dict[Probe, Libraries] = {}
        self.libraries: dict[Reading, Libraries] = {}

    @property
    def reasons_not_asked(self) -> set[str]:
        return {one for one in self._drivers.values() if isinstance(one, str)}

    @property
    def versions(self) -> set[str]:
        return {one.basics.version for one in self._drivers.values() if isinstance(one, Driver)}

    def toolchain(self, options: Options, libraries: Libraries | None) -> Toolchain:
        if options.program is None:
            return ShippedToolchain(options)
        if isinstance(setup := self._setup(options), str):
            return ShippedToolchain(options, setup)
        return AskedToolchain(options, setup.driver, setup.folders, libraries)

    def own_folders(self, options: Options) -> tuple[str, ...] | None:
        """Returns the folders that the compiler searches by itself, or None if it is not asked."""
        if options.program is None or isinstance(driver := self._driver(options), str):
            return None
        return tuple(filter(self._is_outside, driver.basics.folders))

    def ask_about(self, histories: dict[Reading, History], own_macros: Container[str]) -> bool:
        """Asks about what the walks met, and returns whether any answer is new."""
        groups: dict[_Setup, dict[Reading, History]] = defaultdict(dict)
        for reading, history in histories.items():
            setup = self._setup(reading.options) if reading.options.program else None
            if isinstance(setup, _Setup):
                groups[setup][reading] = history
        # The commonest macros of a group show which of them the libraries test at all.
        first = {
            setup: self._probe(setup, setup, _commonest_macros(group), group.values())
            for setup, group in groups.items()
            if any(isinstance(step, Header) for history in group.values() for step in history)
        }
        self._run(first.values())
        probes: dict[Reading, Probe] = {}
        for setup, probe in first.items():
            probes |= self._probes_by_switches(setup, probe, groups[setup], own_macros)
        self._run(probes.values())
        libraries = {reading: self._probed[probe] for reading, probe in probes.items()}
        is_new = any(self.libraries.get(reading) is not one for reading, one in libraries.items())
        self.libraries |= libraries
        return self._ask_open_tests() or is_new

    def _probes_by_switches(
        self, setup: _Setup, first: Probe, group: dict[Reading, History], own: Container[str]
    ) -> dict[Reading, Probe]:
        """Units share a probe if they set the same of the macros that the libraries test."""
        libraries = self._probed[first]
        testers = {name: bits for name, bits in libraries.testers.items() if name in own}
        alike: dict[object, list[tuple[Reading, Macros]]] = defaultdict(list)
        for reading, history in group.items():
            macros = (*reading.options.macros, *_set_for_libraries(history, libraries, testers))
            alike[_switches(macros, libraries)].append((reading, macros))
        found = dict.fromkeys(group, first)
        alike.pop(_switches(first.macros, libraries), None)
        for switches, some in alike.items():
            histories = (group[reading] for reading, _ in some)
            probe = self._probe(setup, (setup, switches), some[0][1], histories)
            found |= {reading: probe for reading, _ in some}
        return found

    def _probe(
        self, setup: _Setup, key: object, macros: Macros, histories: Iterable[History]
    ) -> Probe:
        """Makes a probe. Its list of externals only grows, so that the rounds come to an end."""
        externals = self._externals[key]
        met = (step.spelled for history in histories for step in history if type(step) is Header)
        new = [name for name in dict.fromkeys(met) if name not in externals]
        others = (name for name in new if name not in STANDARD_HEADERS)
        externals |= dict.fromkeys(name for name in others if is_installed(name, setup.folders))
        return Probe(setup.compiler, setup.driver.language, setup.folders, macros, tuple(externals))

    def _run(self, probes: Iterable[Probe]) -> None:
        self._probed |= self._memory.libraries(p for p in probes if p not in self._probed)

    def _ask_open_tests(self) -> bool:
        drivers = [d for d in self._drivers.values() if isinstance(d, Driver) and d.open_tests]
        for driver in drivers:
            tests, driver.open_tests = list(driver.open_tests), {}
            answers = ask_tests(driver.compiler, driver.language, tests)
            driver.answers |= dict(zip(tests, answers, strict=True))
        return bool(drivers)

    def _setup_of(self, options: Options) -> _Setup | str:
        if isinstance(driver := self._driver(options), str):
            return driver
        # A library cannot know the project's folders, so these are left out. That lets targets
        # share a probe, and keeps the compiler from reading any other version of the project.
        roles = {
            "-I": (*options.quote_folders, *options.user_folders),
            "-isystem": options.system_folders,
            "-idirafter": options.after_folders,
        }
        outer = {flag: _real(filter(self._is_outside, some)) for flag, some in roles.items()}
        flags = (word for flag, some in outer.items() for folder in some for word in (flag, folder))
        user, system, after = outer.values()
        real = options._replace(user_folders=user, system_folders=system, after_folders=after)
        compiler = driver.compiler._replace(flags=(*driver.compiler.flags, *flags))
        return _Setup(driver, compiler, real.search_path(tuple(driver.basics.folders)))

    def _driver(self, options: Options) -> Driver | str:
        """Returns the compiler for these options, or the reason why it is not asked."""
        key = Options(options.is_cpp, options.compiler, options.program, switches=options.switches)
        if key not in self._drivers:
            self._drivers[key] = self._new_driver(key) if self._is_allowed else SWITCHED_OFF
        return self._drivers[key]

    def _new_driver(self, options: Options) -> Driver | str:
        language = CPP if options.is_cpp else _PLAIN_C
        try:
            program = program_to_ask(options, self._untrusted)
            flags = (w for f in options.switches for w in (f.split("=") if "-arch=" in f else [f]))
            compiler = Compiler((program,), tuple(flags), is_isolated=True)
            return Driver(compiler, language, ask_basics(compiler, language))
        except NotAskedError as error:
            return str(error)
        except (RefusedError, OSError) as error:
            return f"{options.program} does not answer here ({error})"


def _real(folders: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(os.path.isdir, map(os.path.realpath, folders))))


def _commonest_macros(group: Iterable[Reading]) -> Macros:
    return Counter(reading.options.macros for reading in group).most_common(1)[0][0]


def _switches(macros: Macros, libraries: Libraries) -> frozenset[tuple[str, Definition | None]]:
    """Returns the macros that libraries test. A name as a value counts the same in every unit."""
    return frozenset(
        (name, " name" if text and _A_NAME_OR_A_STRING.fullmatch(text) else text)
        for name, text in dict(macros).items()
        if name in libraries.testers
    )


def _set_for_libraries(history: History, libraries: Libraries, testers: dict[str, int]) -> Macros:
    """The macros that the unit's code defines before an external that tests them."""
    defined: dict[str, Definition | None] = {}
    found: dict[str, Definition | None] = {}
    seen = 0
    for step in history if testers else ():
        if not isinstance(step, Header):
            defined.update((name, step[name]) for name in sorted(testers.keys() & step.keys()))
        elif new := libraries.bits.get(step.spelled, 0) & ~seen:
            found |= {name: text for name, text in defined.items() if testers[name] & new}
            seen |= new
    return tuple(found.items())
