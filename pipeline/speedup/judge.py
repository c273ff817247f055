"""Comparing a build under a plan with the plain one: first each object, then each program."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from doxtrend.pipeline.advice.builds.cmake import Group
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.toolchain.records import Compilation, Records
from doxtrend.pipeline.verify.atoms import is_elf
from doxtrend.pipeline.verify.comparison import Difference, differences
from doxtrend.pipeline.verify.objects import ObjectCode, read_object

_ERROR = re.compile(r"\berror: (.*)")


class Fault(NamedTuple):
    target: str
    source: str | None  # This is its location. It is None for the precompiled header.
    problem: str  # This is a clause, in which {} stands for the symbol.
    symbol: str = ""


class Plain:
    """What is kept of the build without a plan, after its folder is gone."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.codes: dict[str, ObjectCode] = {}  # The key is the path of the object.
        self.digests: dict[str, int] = {}
        self.objects: dict[tuple[str, str], str] = {}  # The key is the target and the source.
        for path, one in records.compilations.items():
            if not one.is_of_a_header:
                data = one.code()
                if not is_elf(data):
                    raise DoxtrendError(
                        f"The proof reads only ELF objects, and {one.target} has others."
                    )
                self.codes[path], self.digests[path] = read_object(data), hash(data)
                self.objects[one.target, one.source] = path
        self.sources = Counter(source for _, source in self.objects)


class Judge:
    def __init__(self, plain: Plain, constants: Collection[str]) -> None:
        """`constants` is as in `differences`."""
        self._plain, self._constants = plain, constants
        self._codes: dict[str, tuple[int, ObjectCode]] = {}
        # Each new object has the paths of the plain ones that it replaces.
        self._members: dict[ObjectCode, list[str]] = {}

    def faults_of_objects(self, records: Records, groups: Mapping[str, Group]) -> Iterator[Fault]:
        for one in records.compilations.values():
            sources = groups[one.source].members if one.source in groups else [one.source]
            before = [self._plain.objects.get((one.target, source), "") for source in sources]
            if one.is_of_a_header and one.errors is not None:
                yield Fault(one.target, None, _first_error(one.errors))
            elif one.errors is not None:
                yield from _faults_in_errors(one, sources)
            elif all(before):
                yield from self._compared(
                    one, before, records.wrapped | self._plain.records.wrapped
                )

    def faults_of_programs(self, records: Records) -> Iterator[Fault]:
        """Compares the linked programs. It needs each object to have been judged."""
        plain = self._plain
        for program, loaded in plain.records.programs.items():
            before = [plain.codes[path] for path in loaded]
            after = [
                self._codes[p][1] for p in records.programs.get(program, ()) if p in self._codes
            ]
            if before == after:
                continue
            for found in differences(before, after, self._constants, may_grow=True):
                name = program.rpartition("/")[2].replace("{", "{{").replace("}", "}}")
                yield self._fault(found._replace(what=f"in {name}, {found.what}"), loaded)

    def _compared(self, one: Compilation, before: list[str], wrapped: set[str]) -> Iterator[Fault]:
        data, plain = one.code(), self._plain
        if self._codes.get(one.output, (None,))[0] == hash(data):
            return  # The same object has passed in an earlier try.
        old = [plain.codes[path] for path in before]
        new = old[0] if [hash(data)] == [plain.digests[p] for p in before] else read_object(data)
        self._members[new] = before
        found = [] if new is old[0] else list(differences(old, [new], self._constants))
        # The linker wraps only a call whose own object does not define the function.
        for name in wrapped & new.defined.keys():
            callers = (code for code in old if name in code.needed)
            found += [Difference("the linker no longer wraps {}", name, code) for code in callers]
        if found:
            self._codes.pop(one.output, None)
        else:
            self._codes[one.output] = hash(data), new
        yield from (self._fault(difference, []) for difference in found)

    def _fault(self, found: Difference, loaded: list[str]) -> Fault:
        """Blames the source that has the symbol, or else one that the plain build did not load."""
        codes = self._plain.codes
        paths = self._members.get(found.code) or [p for p in codes if codes[p] is found.code]
        path = max(
            reversed(paths),
            key=lambda p: (
                found.symbol in codes[p].defined,
                p not in loaded,
                codes[p].has_ordered_initialisers,
            ),
        )
        one = self._plain.records.compilations[path]
        return Fault(one.target, one.source, found.what, found.symbol)


def _faults_in_errors(one: Compilation, sources: list[str]) -> Iterator[Fault]:
    """Blames each compiler error on the last source that is named before it, outside a note."""
    blamed = sources[-1]
    for line in (one.errors or "").splitlines():
        if ": note: " not in line:
            blamed = next((source for source in sources if f"{source}:" in line), blamed)
        if _ERROR.search(line):
            yield Fault(one.target, blamed, _first_error(line))
    if not _ERROR.search(one.errors or ""):
        yield Fault(one.target, blamed, _first_error(one.errors or ""))


def _first_error(said: str) -> str:
    found = _ERROR.search(said)
    text = (found[1] if found else said.strip().partition("\n")[0])[:200]
    return f"it does not compile: {text}".replace("{", "{{").replace("}", "}}")
