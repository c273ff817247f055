"""The classes of libraries whose objects a file works with, though it may never name them.

In `window.menuBar()->clear()`, that is the class which `menuBar` returns. A library has thousands
of members with everyday names, so only those of the classes in hand are followed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Declarations, as_used
from doxtrend.pipeline.advice.name_lookup import Located
from doxtrend.pipeline.advice.uses import Uses
from doxtrend.pipeline.cpp.names import MEMBER_KINDS, Kind, Names, Reference, Use

_WITH_A_TYPE = (Kind.FUNCTION, Kind.VALUE)


class Objects:
    def __init__(self, names: dict[int, Names], declared: Declarations, first: int) -> None:
        """The files from `first` on are those of libraries."""
        self._declared, self._first = declared, first
        self._members: dict[str, dict[str, Located]] = defaultdict(lambda: defaultdict(list))
        self._own: dict[str, Located] = defaultdict(list)  # These are the project's, of any class.
        for file, one in ((f, d) for f, some in names.items() for d in some.declarations):
            if one.kind in MEMBER_KINDS:
                self._members[one.scope][one.name].append((file, one))
            if file < first and one.kind in (*MEMBER_KINDS, *_WITH_A_TYPE):
                self._own[one.name].append((file, one))

    def of(
        self, names: Names, words: Uses, reach: BitMap, meant: Callable[[str], Located]
    ) -> dict[str, Located]:
        """Returns the class definitions that a file needs.

        `meant` looks a name up in the libraries.
        """
        used = words.working | words.accessed | words.of_own_macros
        search = _Search(self._declared, self._members, reach, used, words.accessed)
        whole = words.whole | words.of_own_macros
        for name in used | (whole & self._declared.classes):
            search.add(
                r for f, one in self._own.get(name, ()) if f in reach for r in one.references
            )
        search.add(Reference(name, Use.BY_POINTER) for name in names.of(Use.HANDLED))
        for name in whole & self._declared.of_name.keys():
            own = [x for x in self._declared.within(name, reach) if x[0] < self._first]
            for file, one in (*own, *meant(name)):
                if one.kind in _WITH_A_TYPE and name in used:
                    search.add(one.references, file)
                elif one.kind in (Kind.CLASS, Kind.ALIAS):
                    search.take(name, Use.BY_VALUE, [(file, one)])
        search.finish()
        found = (
            (name, [x for x in some if x[0] >= self._first]) for name, some in search.needed.items()
        )
        return {name: some for name, some in found if some}


class _Search:
    def __init__(
        self,
        declared: Declarations,
        members: dict[str, dict[str, Located]],
        reach: BitMap,
        used: set[str],
        accessed: set[str],
    ) -> None:
        self._declared, self._members, self._reach = declared, members, reach
        self._used, self._accessed = used, accessed
        self.needed: dict[str, Located] = defaultdict(list)
        self._seen: set[object] = set()
        self._pending: list[tuple[Reference, int | None, str | None]] = []

    def add(
        self, references: Iterable[Reference], file: int | None = None, owner: str | None = None
    ) -> None:
        """Queues type references that occur in `file`, within the class `owner`."""
        for key in ((reference, file, owner) for reference in references):
            if key not in self._seen:
                self._seen.add(key)
                self._pending.append(key)

    def finish(self) -> None:
        while self._pending:
            (name, use), file, owner = self._pending.pop()
            inner = self._members[owner].get(name, ()) if owner in self._members else ()
            for home, one in inner:
                if one.kind == Kind.MEMBER_ALIAS:
                    self.add(as_used(one.references, use), home, owner)
                elif name != owner and name in self._members:
                    self._open(name, home)  # The name is that of a nested class.
            if not inner or name == owner:
                self.take(name, use, self._nearest(name, file))

    def take(self, name: str, use: Use, found: Located) -> None:
        for file, one in found:
            if (file, one, use) in self._seen:
                continue
            self._seen.add((file, one, use))
            if one.kind == Kind.ALIAS:
                self.add(as_used(one.references, use), file)
            elif one.kind == Kind.ENUM or (one.kind == Kind.CLASS and self._is_followed(name, use)):
                self.needed[name].append((file, one))
                self.add(one.references, file)  # These are its bases.
                self._open(name, file)

    def _nearest(self, name: str, file: int | None) -> Located:
        """Looks a type up, and prefers the one in the same file to others of that name."""
        found = self._declared.within(name, self._reach)
        return [x for x in found if x[0] == file and x[1].kind != Kind.FORWARD] or found

    def _open(self, owner: str, file: int) -> None:
        members = self._members.get(owner, {})
        for name in members.keys() & self._used:
            for home, one in members[name]:
                if home == file:
                    self.add(one.references, home, owner)

    def _is_followed(self, name: str, use: Use) -> bool:
        """Tells whether a class must be complete.

        A pointer needs that only if it is followed or converted.
        """
        return (
            use != Use.BY_POINTER
            or name in self._declared.bases
            or "delete" in self._accessed
            or not self._accessed.isdisjoint(self._members.get(name, ()))
        )
