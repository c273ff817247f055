"""Which headers every unit of a target can read first, and still compile as it did."""

import posixpath
import re
from collections import Counter
from functools import cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.project import Project
from doxtrend.pipeline.cpp.names import MEMBER_KINDS, Effect, Kind, Use
from doxtrend.pipeline.cpp.standard_headers import CPP_HEADERS, ISO_C_HEADERS, STANDARD_HEADERS
from doxtrend.pipeline.model.languages import is_precompiled_header

# These macros change system headers, so they must come before any. C++ has the rest on anyway.
_CHANGES_C = re.compile(r"_\w+_(?:SOURCE|BITS)|__STDC_WANT_\w+")
_CHANGES_CPP = re.compile(r"_(?:FILE_OFFSET|TIME)_BITS|_GLIBCXX_[A-Z_0-9]+|_LIBCPP_[A-Z_]+")
# Many files define these unless another has, and since C++11 they change nothing.
_WITHOUT_EFFECT = {"__STDC_FORMAT_MACROS", "__STDC_LIMIT_MACROS", "__STDC_CONSTANT_MACROS"}
# Each is read anew at each include, or defines macros with everyday names.
_NEVER = {"assert.h", "cassert", "complex.h", "tgmath.h", "iso646.h", "stdnoreturn.h", "stdbool.h"}
_HARMLESS = (CPP_HEADERS | ISO_C_HEADERS) - _NEVER
_MOST_WITNESSES = 10  # So many units are asked whether a header stands alone.
_MAY_REPEAT = (*MEMBER_KINDS, Kind.FORWARD, Kind.NAMESPACE, Kind.EXTENSION)


def existing_precompiled(project: Project) -> set[int]:
    included = {include.included for include in project.includes}
    return {n for n in included if n < project.files and is_precompiled_header(project.labels[n])}


class Precompilable:
    def __init__(self, facts: Facts, reach: dict[int, BitMap], *, is_cpp: bool) -> None:
        """`reach` has the nodes that each unit of the target reads."""
        self._facts, self._project, self._reach, self._is_cpp = facts, facts.project, reach, is_cpp
        self._read = BitMap.union(BitMap(), *reach.values())
        self._read_by_all = BitMap.intersection(self._read, *reach.values())

    @cached_property
    def obstacle(self) -> str | None:
        """Why the target can have no precompiled header at all."""
        pattern = _CHANGES_CPP if self._is_cpp else _CHANGES_C
        for name, definitions in sorted(self._project.declarations.macros.items()):
            for file, _ in definitions if pattern.fullmatch(name) else ():
                if file in self._read:
                    return f"{self._project.labels[file]} defines {name}, which must come first"
        return None

    def allows(self, node: int) -> bool:
        project, traits = self._project, self._facts.traits
        if node >= project.files:
            return self._allows_external(node)
        below = self._facts.graph.reach[node].every & self._read
        files = [file for file in below if file < project.files]
        return (
            all(file not in traits.unreadable for file in files)
            and project.names[node].is_guarded
            and not traits.is_textual(node)
            and node not in traits.private
            and self._stands_alone(node)
            and not self._facts.graph.is_in_cycle(node)
            and all(self._is_the_same_everywhere(file, below) for file in files)
        )

    def spelling(self, header: int) -> str | None:
        """Returns a spelling that the target's -I flags find, if its includes show one."""
        path = self._project.labels[header]
        return next(
            (path.removeprefix(root) for root in self._roots if path.startswith(root)), None
        )

    def _allows_external(self, node: int) -> bool:
        name = self._project.labels[node]
        if name in STANDARD_HEADERS:
            return name in _HARMLESS or (name not in _NEVER and node in self._read_by_all)
        # A library's header may obey any macro that its includer has defined.
        names = self._project.names
        includers = [file for file in self._facts.graph.parents[node] if file in self._read]
        return all(
            file in names and all(one.kind != Kind.MACRO for one in names[file].declarations)
            for file in includers
        )

    def _stands_alone(self, header: int) -> bool:
        """It may seem to lean on a name, but a unit that reads it without that disproves it."""
        leaned_on = self._facts.needs.leaned_on(header)
        if not leaned_on or header in self._read_first:
            return True
        readers = [unit for unit, read in self._reach.items() if header in read]
        smallest = sorted(readers, key=lambda unit: len(self._reach[unit]))[:_MOST_WITNESSES]
        contexts = [self._read_up_to(header, unit) for unit in smallest]
        providers = (self._providers(name, header) for name in leaned_on)
        return all(any(not read.intersect(files) for read in contexts) for files in providers)

    def _providers(self, name: str, header: int) -> BitMap:
        """A header that declares a class itself can lean only on its definition."""
        declared = self._project.declarations
        if declared.declarers(name).intersect(self._facts.graph.reach[header].every):
            return BitMap(declared.definers(name))
        return declared.declarers(name) | self._facts.needs.standard_providers(header, name)

    def _read_up_to(self, header: int, unit: int) -> BitMap:
        """What the unit has read when it comes to the header, its precompiled header included."""
        read, pending = BitMap(), [unit]
        while pending and (file := pending.pop()) != header:
            if file not in read:
                read.add(file)
                pending += reversed(self._facts.graph.children[file])
        return read

    @cached_property
    def _read_first(self) -> set[int]:
        """Some unit reads each of these before any other file."""
        found, level = set[int](), set(self._reach)
        while level:
            children = (self._facts.graph.children[file] for file in level)
            level = {next(iter(included)) for included in children if included} - found
            found |= level
        return found

    def _is_the_same_everywhere(self, file: int, together: BitMap) -> bool:
        """Whether a file means the same, and does no harm, at the start of each unit."""
        names, macros = self._project.names[file], self._project.declarations.macros
        for name in names.of(Use.TESTED) - _WITHOUT_EFFECT:
            if any(f in self._read and f not in together for f, _ in macros.get(name, ())):
                return False
        effect, _ = self._facts.traits.effects.get(file, (None, ""))
        if effect == Effect.PRAGMA:
            return False
        return file in self._read_by_all or (
            effect in (None, Effect.UNDEF) and file not in self._clashing
        )

    @cached_property
    def _clashing(self) -> set[int]:
        """These declare a name that a unit which does not reach them has for something else."""
        declarers: dict[tuple[str, str], BitMap] = {}
        for file in self._read & BitMap(self._project.names):
            for one in self._project.names[file].declarations:
                if one.kind not in _MAY_REPEAT and one.kind != Kind.FUNCTION:
                    declarers.setdefault((one.scope.rstrip(":"), one.name), BitMap()).add(file)
        shared = {tuple(files): files for files in declarers.values() if len(files) > 1}
        return {
            file
            for files in shared.values()
            for read in self._reach.values()
            if read.intersect(files)
            for file in files - read
        }

    @cached_property
    def _roots(self) -> list[str]:
        """The folders in which the target's includes find files that are not beside them."""
        labels, found = self._project.labels, Counter[str]()
        for one in self._project.includes:
            if one.includer in self._read and one.included < self._project.files and one.spelled:
                root = labels[one.included].removesuffix(one.spelled)
                is_beside = one.is_quoted and root.rstrip("/") == posixpath.dirname(
                    labels[one.includer]
                )
                found.update([root] * (root != labels[one.included] and not is_beside))
        return sorted(found, key=lambda root: (-len(root), root))
