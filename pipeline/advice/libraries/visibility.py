"""Which declarations of a library a file of the project can mean."""

from collections import defaultdict
from functools import cache

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.advice.libraries.library import Library
from doxtrend.pipeline.cpp.names import USING, Kind, Use


class Visibility:
    """A name in a namespace is meant only where some file that is read names that namespace."""

    def __init__(self, codebase: Codebase, library: Library) -> None:
        declared = [one for names in library.names.values() for one in names.declarations]
        spaces = {one.name for one in declared if one.kind == Kind.NAMESPACE}
        self._namers: dict[str, BitMap] = defaultdict(BitMap)
        for file, names in codebase.names.items():
            words = names.of(Use.BY_VALUE) | names.of(Use.BY_POINTER) | names.of(Use.IN_BODY)
            words.update(word for one in names.declarations for word in (one.name, *one.mentioned))
            for name in spaces & words:
                self._namers[name].add(file)
        directives = (one.name for one in declared if one.kind == Kind.USING_DIRECTIVE)
        self._open = {name.removeprefix(USING).rpartition("::")[2] for name in directives}
        # `namespace io = boost::asio;` gives the namespace a second name.
        aliases = (one for one in declared if one.kind == Kind.ALIAS and one.references)
        self._open.update(
            n for one in aliases if spaces >= set(one.mentioned) for n in one.mentioned
        )
        self._open.add("std")
        self._to_be_named = cache(self._parts_of)

    def is_visible(self, scope: str, reach: BitMap, words: set[str]) -> bool:
        """`words` are those that the file uses, through macros too."""
        return all(
            part in words or reach.intersect(self._namers[part])
            for part in self._to_be_named(scope)
        )

    def _parts_of(self, scope: str) -> list[str]:
        parts = [part for part in scope.split("::") if part and not part.startswith("inline ")]
        return [
            part
            for place, part in enumerate(parts)
            if part not in self._open or (place == 0 and part != "std")
        ]
