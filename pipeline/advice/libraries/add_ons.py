"""The declarations of a library that serve code which never names them.

These are operators, specialisations, members that are defined apart from their class, and
overloads that a template finds by its arguments.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Declarations
from doxtrend.pipeline.advice.libraries.library import Library
from doxtrend.pipeline.cpp.names import Declaration, Kind, Use
from doxtrend.pipeline.system.collecting import closure

_TYPES = (Kind.CLASS, Kind.ENUM)


class AddOn(NamedTuple):
    """A declaration that extends those of other files, and matters only beside them."""

    file: int
    bases: tuple[BitMap, ...]  # One file of each of these must be read.
    types: frozenset[str]  # A file needs the add-on only if it works with all of these types.
    members: frozenset[str]  # If it defines members, code that it serves calls one of these.


def find_add_ons(library: Library, declared: Declarations) -> dict[int, list[AddOn]]:
    found = defaultdict(list)
    for file, names in library.names.items():
        own = {one.name for one in names.declarations if one.kind in _TYPES}
        seen = set()
        for one in names.declarations:
            if one.kind in (Kind.EXTENSION, Kind.FUNCTION) and own.isdisjoint(one.mentioned):
                for add_on in _add_ons(file, one, library, declared):
                    if (key := (add_on.types, add_on.members, one.name)) not in seen:
                        seen.add(key)
                        found[file].append(add_on)
    return found


def _add_ons(
    file: int, one: Declaration, library: Library, declared: Declarations
) -> Iterator[AddOn]:
    def definers(name: str) -> BitMap:
        return BitMap(f for f in declared.definers(name) if f >= library.first)

    types = {name: files for name in one.mentioned if (files := definers(name))}
    if one.kind == Kind.FUNCTION:
        same_name = declared.of_name.get(one.name, ())
        others = BitMap(f for f, d in same_name if f != file and (d.kind, d.scope) == one[1:3])
        # A file that only overloads the functions of others is included for just that.
        kinds = {d.kind for d in library.names[file].declarations}
        if others and kinds.isdisjoint(_TYPES):
            yield AddOn(file, (others, *types.values()), frozenset([one.name, *types]), frozenset())
    elif one.head is not None:
        yield AddOn(file, tuple(types.values()), frozenset(types), frozenset())
    else:
        named = library.names[file].of(Use.BY_VALUE)
        for name, files in types.items():
            if members := declared.members.get(name, set()) & named - {name}:
                yield AddOn(file, (files,), frozenset(), frozenset(members))


def surface_of(library: Library, external: int) -> set[int]:
    """Returns an external's own file, and the files that it forwards to if it declares nothing."""

    def forwarded_to(file: int) -> list[int]:
        kinds = {one.kind for one in library.names[file].declarations}
        return library.children[file] if kinds <= {Kind.MACRO, Kind.NAMESPACE} else []

    return closure([library.tops[external]], forwarded_to)
