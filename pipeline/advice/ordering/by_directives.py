"""How the macros, pragmas and blocks of one file bear on others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.ordering.influence import (
    Broadcast,
    Cause,
    Influence,
    places_of_code,
)
from doxtrend.pipeline.advice.ordering.layout import Layout, Place
from doxtrend.pipeline.advice.ordering.order import Stretch
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.effects import is_about_warnings
from doxtrend.pipeline.cpp.names import KEYWORDS, STD, Action, Effect, Kind, Use
from doxtrend.pipeline.cpp.preprocessor.shipped import headers_that_define, standard_macros

# These macros change what system headers declare. C++ has those that end in _SOURCE on anyway.
_FOR_THE_SYSTEM = (
    r"_(?:FILE_OFFSET|TIME)_BITS|_FORTIFY_SOURCE|__STRICT_ANSI__|_GLIBCXX_\w+|_LIBCPP_\w+|FD_SETSIZE"
    r"|_(?:HAS|CRT|SCL|SILENCE)_\w+|_ITERATOR_DEBUG_LEVEL|_USE_MATH_DEFINES|_?UNICODE|NOMINMAX"
)
_CHANGES_CPP = re.compile(_FOR_THE_SYSTEM)
_CHANGES_C = re.compile(rf"{_FOR_THE_SYSTEM}|_\w+_SOURCE\w*|__STDC_WANT_\w+|_REENTRANT")
# Many files define these unless another has, and since C++11 they change nothing.
_WITHOUT_EFFECT = {"__STDC_FORMAT_MACROS", "__STDC_LIMIT_MACROS", "__STDC_CONSTANT_MACROS"}
_WORD = re.compile(r"[a-z]{2,}")


class _Change(NamedTuple):
    span: Stretch
    action: Action

    @property
    def cause(self) -> Cause:
        return Cause.UNDEF if self.action == Action.UNDEF else Cause.DEFINE


class DirectiveInfluences:
    def __init__(self, facts: Facts, layout: Layout, firm: list[BitMap], *, is_cpp: bool) -> None:
        """`firm` has what each file reaches through no `#if`."""
        self._facts, self._codebase, self._layout = facts, facts.codebase, layout
        self._firm, self._is_cpp = firm, is_cpp
        self._changes: dict[str, list[_Change]] = defaultdict(list)
        for file in self._codebase.names:
            self._add_changes(file)
        self._externals = BitMap(range(self._codebase.files, len(self._codebase.labels)))
        self._everything = BitMap(range(len(self._codebase.labels)))
        self._standard_macros = standard_macros(is_cpp=is_cpp)
        self._standard_spans = cache(self._spans_of_standard_definers)
        self._alike_spans = cache(self._spans_of_alike_libraries)
        self._spans_of_definers = cache(self._spans_of_library_definers)
        self.asserts = self._codebase.externals(("assert.h", "cassert"))

    def on(self, file: int) -> Iterator[Influence]:
        """Yields those by the macros that the file names."""
        layout, names = self._layout, self._codebase.names[file]
        for above, (_, action, subject) in layout.events[file]:
            if action in (Action.TEST, Action.DEFINE, Action.UNDEF):
                for name in set(subject.split()) - _WITHOUT_EFFECT:
                    place = layout.place(file, above)
                    yield from self._of_own_macro(name, place)
                    yield from self._of_standard_macro(name, place)
                    if action == Action.TEST:
                        yield from self._of_library_macro(name, place)
        for above, child in enumerate(layout.children[file]):
            if child in self.asserts:  # It is read anew at each include.
                yield from self._of_own_macro("NDEBUG", layout.place(file, above))
            elif child in self._codebase.foreign:  # So may be a part of a library's header.
                for name in self.switches:
                    yield from self._of_own_macro(name, layout.place(file, above))
        uses = self._facts.needs.uses_of(file)
        declared = {one.name for one in names.declarations if one.kind != Kind.MACRO}
        own_words = declared | names.of(Use.LOCAL) | names.of(Use.ACCESSED)
        words = own_words | uses.whole | uses.pointed | (uses.tested - names.of(Use.TESTED))
        words |= {word.removeprefix(STD) for word in words if word.startswith(STD)}
        if "assert" in words:
            words.add("NDEBUG")
        end, *early = places_of_code(self._codebase, layout, file)
        for name in words & self._changes.keys():
            yield from self._of_own_macro(name, end, self._firm[file])
            for place in early if name in names.of(Use.EARLY) else ():
                yield from self._of_own_macro(name, place)
        for name in own_words:  # A library's macro may replace a name that the file declares.
            if spans := self._spans_of_definers(name):
                yield Influence(spans, (end,), Cause.DEFINE, name)
        for name in words & self._standard_macros:
            if (
                name in own_words
                or not names.is_understood
                or name in self._codebase.declarations.of_name
            ):
                yield from self._of_standard_macro(name, end)

    def on_the_system(self) -> Iterator[Influence]:
        """The first external that a unit reads fixes the features of all system headers."""
        places = tuple(map(self._layout.start, self._externals))
        for name, changes in self._changes.items():
            for change in changes:
                if self._is_a_feature(name, change):
                    yield Influence((change.span,), places, change.cause, name)

    def broadcasts(self) -> Iterator[Broadcast]:
        for name, changes in self._changes.items():
            for change in changes:
                if change.action != Action.GUARD and (audience := self._audience(name, change)):
                    yield Broadcast(change.span, audience, change.cause, name)
        for file in self._codebase.names:
            for span, name in self.pragmas_of(file):
                if not is_about_warnings(name):
                    yield Broadcast(span, self._everything, Cause.PRAGMA, name)
            yield from self._blocks_of(file)

    def pragmas_of(self, file: int) -> Iterator[tuple[Stretch, str]]:
        """A pragma lasts until the pop that follows its push, or else to the end of the unit."""
        levels: list[list[tuple[Place, str]]] = [[]]
        for above, (_, action, name) in self._layout.events[file]:
            place = self._layout.place(file, above)
            if action == Action.PUSH:
                levels.append([(place, name)])
            elif action == Action.POP and len(levels) > 1:
                yield from ((Stretch(at, place), one) for at, one in levels.pop() if at != place)
            elif action in (Action.PRAGMA, Action.POP):
                levels[-1].append((place, name))
        yield from ((Stretch(at), name) for level in levels for at, name in level)
        for effect, name in self._facts.traits.every_effect.get(file, ()):
            if effect == Effect.PRAGMA and name in self._facts.traits.context_macros:
                is_early = name in self._codebase.names[file].of(Use.EARLY)
                places = places_of_code(self._codebase, self._layout, file)
                yield Stretch(places[-1] if is_early else places[0]), name

    def _add_changes(self, file: int) -> None:
        """A macro lasts until the same file undefines it."""
        open_since: dict[str, _Change] = {}
        for above, (_, action, subject) in self._layout.events[file]:
            if action not in (Action.DEFINE, Action.GUARD, Action.UNDEF):
                continue
            change = _Change(Stretch(self._layout.place(file, above)), action)
            for name in set(subject.split()) - _WITHOUT_EFFECT:
                before = open_since.pop(name, None)
                if before and before.span != change.span:
                    closed = Stretch(before.span.start, change.span.start)
                    self._changes[name].append(before._replace(span=closed))
                is_tidied = before and (before.action, action) == (Action.DEFINE, Action.UNDEF)
                if not is_tidied or self._may_be_defined_elsewhere(name, file):
                    open_since[name] = change
        for name, change in open_since.items():
            self._changes[name].append(change)

    def _may_be_defined_elsewhere(self, name: str, file: int) -> bool:
        definers = self._codebase.declarations.macros.get(name, ())
        names = self._codebase.names
        return name == "NDEBUG" or any(
            other != file and name not in names[other].of(Use.TESTED) for other, _ in definers
        )

    def _of_own_macro(
        self, name: str, place: Place, surely_read: BitMap | None = None
    ) -> Iterator[Influence]:
        reach = self._facts.graph.reach
        for change in self._changes.get(name, ()):
            giver = change.span.start.node
            if giver == place.node or (change.span.end and place.node not in reach[giver].every):
                continue
            if not (surely_read and giver in surely_read and place.node not in reach[giver].every):
                yield Influence((change.span,), (place,), change.cause, name)

    def _of_standard_macro(self, name: str, place: Place) -> Iterator[Influence]:
        if name in self._standard_macros and (spans := self._standard_spans(name)):
            yield Influence(spans, (place,), Cause.DEFINE, name)

    def _of_library_macro(self, name: str, place: Place) -> Iterator[Influence]:
        """A macro that the project lacks may come from any library whose names are not known."""
        if spans := self._spans_of_definers(name):
            yield Influence(spans, (place,), Cause.DEFINE, name)
        if name in self._changes or name.startswith("_") or self._is_the_projects(name):
            return
        for spans in filter(None, (self._spans_of_libraries, self._alike_spans(name))):
            yield Influence(spans, (place,), Cause.DEFINE, name)

    def _spans_of_standard_definers(self, macro: str) -> tuple[Stretch, ...]:
        headers = headers_that_define(macro, is_cpp=self._is_cpp)
        return self._spans_of(self._codebase.externals(headers))

    def _spans_of_alike_libraries(self, macro: str) -> tuple[Stretch, ...]:
        words = set(_WORD.findall(macro.lower()))
        alike = BitMap(n for n, own in self._library_words.items() if own & words)
        return self._spans_of(alike & self._facts.traits.unreadable)

    def _spans_of_library_definers(self, macro: str) -> tuple[Stretch, ...]:
        library = self._facts.library
        if not library.externals:
            return ()
        definers = self._facts.needs.of_libraries.declared.macros.get(macro, ())
        bringers = (library.bringers(file) for file, _ in definers if file >= library.first)
        return self._spans_of(BitMap.union(BitMap(), BitMap(), *bringers))

    @cached_property
    def _spans_of_libraries(self) -> tuple[Stretch, ...]:
        return self._spans_of(self._codebase.foreign & self._facts.traits.unreadable)

    def _spans_of(self, externals: BitMap) -> tuple[Stretch, ...]:
        parents = self._facts.graph.parents
        return tuple(Stretch(self._layout.start(node)) for node in externals if parents.get(node))

    def _is_a_feature(self, name: str, change: _Change) -> bool:
        is_off = change.action == Action.UNDEF
        pattern = _CHANGES_CPP if self._is_cpp and not is_off else _CHANGES_C
        return change.action != Action.GUARD and bool(pattern.fullmatch(name))

    def _audience(self, name: str, change: _Change) -> BitMap:
        """The nodes that may obey a macro, though doxtrend cannot see that they name it."""
        if name in KEYWORDS:
            return self._everything
        if self._is_a_feature(name, change):
            return self._externals
        known = standard_names()
        entries = (known[one] for one in (name, STD + name) if one in known)
        headers = {h for entry in entries for h in (*entry.owners, *entry.perhaps_in)}
        standard = self._codebase.externals(headers)
        return standard if self._is_the_projects(name) else standard | self._codebase.foreign

    def _is_the_projects(self, macro: str) -> bool:
        """It starts as a namespace, a folder or most guards of the project do, and no library."""
        return macro.partition("_")[0].lower() in self._own_words

    def _blocks_of(self, file: int) -> Iterator[Broadcast]:
        """Standard headers set their own linkage, and so only a namespace changes them."""
        names, layout, traits = self._codebase.names[file], self._layout, self._facts.traits
        unknown = {n for e, n in traits.every_effect.get(file, ()) if e == Effect.MACRO_CALL}
        opening = names.of(Use.EARLY) & (unknown | traits.context_macros)
        not_standard = BitMap(range(self._codebase.files)) | self._codebase.foreign
        for spellings, audience, name in (
            (
                names.pasted if names.is_understood else names.late_includes,
                self._everything,
                "a block",
            ),
            (names.linked if self._is_cpp else (), not_standard, 'extern "C"'),
            (names.late_includes if opening else (), not_standard, min(opening, default="")),
        ):
            for above in layout.positions_of(file, spellings) if spellings else ():
                span = Stretch(layout.place(file, above), layout.place(file, above + 1))
                below = self._facts.graph.reach[layout.children[file][above]].every
                yield Broadcast(span, audience & below, Cause.BLOCK, name)

    @cached_property
    def _library_words(self) -> dict[int, set[str]]:
        labels = self._codebase.labels
        return {
            n: set(_WORD.findall(labels[n].lower().rsplit(".")[0])) for n in self._codebase.foreign
        }

    @cached_property
    def _own_words(self) -> set[str]:
        codebase = self._codebase
        folders = {
            part for path in codebase.labels[: codebase.files] for part in path.split("/")[:-1]
        }
        kinds = codebase.declarations.every_name.items()
        spaces = {name for name, of_name in kinds if Kind.NAMESPACE in of_name}
        guards = {e.subject for events in self._layout.events.values() for _, e in events
                  if e.action == Action.GUARD}  # fmt: skip
        guarded = Counter(guard.partition("_")[0].lower() for guard in guards)
        own = {name.lower() for name in spaces} | {
            name.lower() for name in folders
        } & guarded.keys()
        own.update(word for word, count in guarded.items() if word and 2 * count > len(guards) > 9)
        return own.difference(*self._library_words.values())

    @cached_property
    def switches(self) -> list[str]:
        """The project defines these macros and has no use for them, so they are for others."""
        uses = map(self._facts.needs.uses_of, self._codebase.names)
        unused = set(self._changes).difference(*(one.named for one in uses))
        return sorted(
            name
            for name in unused
            if self._changes[name][0].action != Action.GUARD and not self._is_the_projects(name)
        )
