"""A unit's toolchain, as its own compiler tells it."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache

from doxtrend.pipeline.cpp.preprocessor.options import Options, SystemHeaders
from doxtrend.pipeline.cpp.preprocessor.shipped import ShippedToolchain
from doxtrend.pipeline.cpp.preprocessor.tokens import Definition
from doxtrend.pipeline.ingest.source.compiler.basics import Basics, Test
from doxtrend.pipeline.ingest.source.compiler.libraries import Libraries
from doxtrend.pipeline.ingest.source.compiler.probing import is_installed
from doxtrend.pipeline.ingest.source.compiler.running import Compiler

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
