"""A release as advice sees it: files and standard headers as nodes, and who declares what."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.cpp.generated import has_generated_name
from doxtrend.pipeline.cpp.names import (
    MEMBER_KINDS,
    Declaration,
    Event,
    Kind,
    Names,
    Reference,
    Use,
    is_like_a_macro,
)
from doxtrend.pipeline.cpp.stored_names import names_from_json
from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.model.graph import EXTERNAL, IncludeGraph
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.system.collecting import closure, grouped

_WITHOUT_A_SIGNATURE = frozenset((Kind.MACRO, Kind.EXTENSION, Kind.CLASS))
_WORTH_AN_INDEX = 20  # A name with this many declarations gets an index by file.


class Include(NamedTuple):
    includer: int
    included: int
    spelled: str | None
    is_quoted: bool | None
    is_conditional: bool
    pragma: str | None
    line: int | None


class Codebase:
    """Numbers the nodes: files by path, then standard headers, then other externals."""

    def __init__(self, release: ScopedRelease) -> None:
        files, includes = release.tables["files"], release.tables["includes"]
        inactive = release.tables["inactive_includes"]
        others = set(includes.filter("is_external")["included"]) - STANDARD_HEADERS
        others.update(release.tables["library_headers"]["name"])  # A cut may add one of these.
        self.files, self.standard = len(files), sorted(STANDARD_HEADERS)
        self.labels = [*files["path"], *self.standard, *sorted(others)]
        self._nodes = [*files["path"], *(EXTERNAL + name for name in self.labels[self.files :])]
        self.index = index = {name: node for node, name in enumerate(self._nodes)}
        self.foreign = BitMap(range(self.files + len(self.standard), len(self.labels)))
        rows = includes.select(
            "includer",
            pl.when("is_external")
            .then(EXTERNAL + pl.col("included"))
            .otherwise("included")
            .alias("to"),
            "spelled",
            "is_quoted",
            pl.col("is_conditional").fill_null(False) | pl.col("is_doubtful"),
            "pragma",
            "line",
        )
        self.includes = [Include(index[a], index[b], *rest) for a, b, *rest in rows.iter_rows()]
        self.inactive: list[tuple[int, int]] = []  # These includes are in skipped branches.
        self.inactive_includers: dict[int, list[int]] = defaultdict(list)
        self.skipping_foreign: set[int] = set()  # These files skip the include of a library.
        for a, b, is_external in inactive.select("includer", "included", "is_external").rows():
            if is_external and b not in STANDARD_HEADERS:
                self.skipping_foreign.add(index[a])
            else:
                self.inactive.append((index[a], index[EXTERNAL + b if is_external else b]))
                self.inactive_includers[self.inactive[-1][1]].append(index[a])
        # The key is a file and a pragma, and the value has what that pragma names.
        self.iwyu_pragmas: dict[tuple[int, str], list[str]] = {}
        for path, pragma, argument in release.tables["iwyu_pragmas"].rows():
            self.iwyu_pragmas.setdefault((index[path], pragma), []).append(argument)
        self.is_certain = files["is_certain"].to_list()
        marked = set(release.tables["generated_files"]["path"])
        self.generated = {
            index[path] for path in files["path"] if path in marked or has_generated_name(path)
        }
        self._skipped = dict(release.tables["skipped_directives"].rows())
        self._texts = release.tables["names"]

    def graph(self, includes: list[Include]) -> IncludeGraph:
        return IncludeGraph(
            self._nodes, [(self._nodes[i.includer], self._nodes[i.included]) for i in includes]
        )

    def external(self, name: str) -> int:
        return self.index[EXTERNAL + name]

    def externals(self, names: Iterable[str]) -> BitMap:
        """Returns the nodes of these externals, and skips the names that have none."""
        return BitMap(self.index[EXTERNAL + n] for n in names if EXTERNAL + n in self.index)

    def nodes_of(self, include: Include) -> tuple[str, str]:
        """Returns the names of its ends, as every graph of the release has them."""
        return self._nodes[include.includer], self._nodes[include.included]

    def ends_of(self, include: Include) -> tuple[str, str, bool]:
        """Returns the include as the tables have it: includer, included and is_external."""
        return (
            self.labels[include.includer],
            self.labels[include.included],
            include.included >= self.files,
        )

    def shown(self, node: int) -> str:
        return (
            self.labels[node].rpartition("/")[2] if node < self.files else f"<{self.labels[node]}>"
        )

    @cached_property
    def names(self) -> dict[int, Names]:
        """Only a file with a listing of C or C++ has names."""
        rows = self._texts.iter_rows()
        return {self.index[path]: names_from_json(text) for path, text in rows}

    def events_in_force(self, file: int) -> list[Event]:
        """The directives of a file, less those in branches that no unit takes."""
        skipped = set(self._skipped.get(self.labels[file], ()))
        events = self.names[file].events if file in self.names else ()
        return [event for event in events if event.line not in skipped]

    @cached_property
    def late_includes(self) -> dict[int, set[int]]:
        """What each file includes below some of its code."""
        found = defaultdict(set)
        for include in self.includes:
            names = self.names.get(include.includer)
            if names and include.spelled in names.late_includes:
                found[include.includer].add(include.included)
        return found

    @cached_property
    def declarations(self) -> "Declarations":
        included = {include.included for include in self.includes}
        return Declarations(self.names, included | self.inactive_includers.keys())


class Declarations:
    """What the files declare, by name. A file that nothing includes declares only for itself."""

    def __init__(self, names: dict[int, Names], included: set[int]) -> None:
        self.of_name: dict[str, list[tuple[int, Declaration]]] = defaultdict(list)
        self.macros: dict[str, list[tuple[int, Declaration]]] = defaultdict(list)
        self.aliases: dict[str, set[Reference]] = defaultdict(set)  # Each alias maps to types.
        self.bases: dict[str, set[str]] = defaultdict(set)  # Each class maps to its bases.
        self.members: dict[str, set[str]] = defaultdict(set)  # Each class maps to its members.
        self.extensions: dict[int, list[Declaration]] = defaultdict(list)
        self.stems = {
            file: one.of(Use.MACRO_ARGUMENT)
            for file, one in names.items()
            if one.of(Use.MACRO_ARGUMENT) and file in included
        }
        self.pastes: dict[str, set[str]] = defaultdict(set)  # Each macro has the names it pastes.
        for macro, pieces in (paste for one in names.values() for paste in one.pastes):
            self.pastes[macro].add(pieces)
        every = [(file, d) for file, one in names.items() for d in one.declarations]
        macros = {d.name for _, d in every if d.kind == Kind.MACRO}
        for file, declared in every:
            name = declared.name
            if declared.kind == Kind.MACRO:
                self.macros[name].append((file, declared))
            elif declared.kind in (Kind.ALIAS, Kind.MEMBER_ALIAS):
                self.aliases[name].update(declared.references)
            elif declared.kind == Kind.CLASS and declared.references:
                self.bases[name].update(declared.mentioned)
            if declared.kind in MEMBER_KINDS:
                self.members[declared.scope].add(name)
            elif declared.kind == Kind.EXTENSION and file in included:
                self.extensions[file].append(declared)
            elif file in included or declared.kind in (Kind.FORWARD, Kind.NAMESPACE):
                is_attribute = name.startswith("__") or (is_like_a_macro(name) and name in macros)
                if declared.kind == Kind.MACRO or not is_attribute:
                    self.of_name[name].append((file, declared))
        self.member_names = set[str]().union(*self.members.values())
        self.classes = {d.name for file, d in every if d.kind == Kind.CLASS and file in included}
        self.enums = {d.name for file, d in every if d.kind == Kind.ENUM and file in included}
        self.using_directives = sorted(
            {d.name for file, d in every if d.kind == Kind.USING_DIRECTIVE and file in included}
        )
        self._every, self._names = every, names
        self._by_file: dict[str, tuple[BitMap, dict[int, list[tuple[int, Declaration]]]]] = {}

    def add(self, file: int, declaration: Declaration) -> None:
        self.of_name[declaration.name].append((file, declaration))
        self._by_file.pop(declaration.name, None)

    def words(self) -> set[str]:
        """Every name that some file has, whether it declares or uses it."""
        used = (some for one in self._names.values() for some in one.references.values())
        mentioned = {
            name for _, one in self._every if one.kind == Kind.MACRO for name in one.mentioned
        }
        return mentioned.union(*used, (one.name for _, one in self._every))

    def declarers(self, name: str) -> BitMap:
        return self._indexed(name)[0]

    def definers(self, name: str) -> list[int]:
        """The files that define a class or an enumeration of this name."""
        return [
            file for file, one in self.of_name.get(name, ()) if one.kind in (Kind.CLASS, Kind.ENUM)
        ]

    def within(self, name: str, reach: BitMap) -> list[tuple[int, Declaration]]:
        """Returns the declarations of a name in the files of `reach`."""
        every = self.of_name.get(name, ())
        if len(every) < _WORTH_AN_INDEX:
            return [one for one in every if one[0] in reach]
        files, by_file = self._indexed(name)
        return [one for file in files & reach for one in by_file[file]]

    def _indexed(self, name: str) -> tuple[BitMap, dict[int, list[tuple[int, Declaration]]]]:
        if name not in self._by_file:
            by_file = grouped((one[0], one) for one in self.of_name.get(name, ()))
            self._by_file[name] = BitMap(by_file), by_file
        return self._by_file[name]

    def macros_using(self, names: Iterable[str]) -> set[str]:
        """Those of the names that are macros, and each macro that expands to one of the names."""
        using = closure(names, lambda name: self._macro_users.get(name, ()))
        return {name for name in using if name in self.macros}

    def expansion_of(self, macro: str) -> set[str]:
        """Returns every name in any definition of the macro, and of the macros in those."""

        def mentioned(name: str) -> list[str]:
            return [word for _, one in self.macros.get(name, ()) for word in one.mentioned]

        return closure(mentioned(macro), mentioned)

    @cached_property
    def every_name(self) -> dict[str, set[Kind]]:
        """What each name is declared as, in sources and classes too."""
        kinds = defaultdict(set)
        for _, declared in self._every:
            kinds[declared.name].add(declared.kind)
        return dict(kinds)

    @cached_property
    def _macro_users(self) -> dict[str, set[str]]:
        users = defaultdict(set)
        for name, definitions in self.macros.items():
            for used in (used for _, macro in definitions for used in macro.mentioned):
                users[used].add(name)
        return users

    def through_aliases(self, reference: Reference) -> set[Reference]:
        """Adds to a reference what it stands for, if it names an alias."""
        return closure([reference], lambda one: as_used(self.aliases.get(one.name, ()), one.use))

    @cached_property
    def signatures(self) -> dict[str, dict[Reference, BitMap]]:
        """For each function, variable and member: the names in its type, and where that is."""
        found: dict[str, dict[Reference, BitMap]] = defaultdict(lambda: defaultdict(BitMap))
        for file, declared in self._every:
            if declared.kind not in _WITHOUT_A_SIGNATURE:
                for reference in declared.references:
                    found[declared.name][reference].add(file)
        return dict(found)

    def is_covariant(self, member: Declaration, returned: str) -> bool:
        """Whether the member may override one that returns a base of this class."""
        bases = self._ancestors(returned)
        inherited = (
            self._mentions.get((o, member.name), ()) for o in self._ancestors(member.scope)
        )
        return any(name in bases for mentions in inherited for name in mentions)

    @cached_property
    def _mentions(self) -> dict[tuple[str, str], set[str]]:
        """The members of base classes, under their class and name."""
        found: dict[tuple[str, str], set[str]] = defaultdict(set)
        bases = set[str]().union(*self.bases.values())
        for _, declared in self._every:
            if declared.kind == Kind.MEMBER and declared.scope in bases:
                found[declared.scope, declared.name].update(declared.mentioned)
        return found

    def _ancestors(self, name: str) -> set[str]:
        """The names in the lists of bases above the classes of this name."""
        return closure(self.bases.get(name, ()), lambda base: self.bases.get(base, ()))


def as_used(references: Iterable[Reference], use: Use) -> Iterable[Reference]:
    """Gives the types behind an alias its use. A pointer to an alias stays a pointer."""
    return [one._replace(use=use) for one in references] if use == Use.BY_POINTER else references
