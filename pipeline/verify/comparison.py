"""Telling whether two lists of objects link to the same program, and which change is to blame."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import groupby, islice, zip_longest
from typing import NamedTuple, TypeVar

from doxtrend.pipeline.verify.objects import ObjectCode, Shape, Static, Step, read_object

_IN_A_FUNCTION = "_ZZ"  # The names of those statics are not among the constants.
_IDENTIFIER = re.compile(r"(\d+)(\D\w*)")

_History = list[tuple[int, int]]  # `_histories` tells what these numbers are.

Change = TypeVar("Change")


class Difference(NamedTuple):
    what: str  # The text is a clause, in which {} stands for the symbol.
    symbol: str
    code: ObjectCode  # This object has it. It is one from before, unless the symbol is new.


class Program:
    """What a linker makes of these objects, in this order."""

    def __init__(self, objects: Sequence[ObjectCode]) -> None:
        self.definers: dict[str, ObjectCode] = {}
        self.sections: dict[str, list[tuple[Shape, ObjectCode]]] = defaultdict(list)
        for code in objects:
            # The first definition wins, unless only a later one is strong.
            for name in code.defined:
                if name in self.definers.setdefault(name, code).weak and name not in code.weak:
                    self.definers[name] = code
        self.undefined = {
            name: code
            for code in objects
            for name in code.needed | code.optional
            if name not in self.definers
        }
        self.steps: list[tuple[Step, ObjectCode]] = []
        self.marks = {mark: code for code in objects for mark in code.marks}
        guarded = set()
        for code in objects:
            for shape in code.placed:
                self.sections[shape.name].append((shape, code))
            for step in (one for one in code.steps if one.shape.digest not in guarded):
                self.steps.append((step, code))
                guarded.update([step.shape.digest] if step.is_guarded else [])
        self.effects = [(step.shape, code) for step, code in self.steps if step.has_side_effect]
        self.initialised = {variable for step, _ in self.steps for variable in step.variables}
        self.footprint = cache(self._footprint)

    def _footprint(self, start: Shape) -> set[Static | str]:
        """The variables that some code may reach."""
        found: set[Static | str] = set()
        seen, pending = set[str](), [start]
        while pending:
            shape = pending.pop()
            found.update(shape.statics)
            for name in set(shape.uses) - seen:
                seen.add(name)
                if code := self.definers.get(name):
                    found.update(code.variables & {name})
                    pending.append(code.defined[name])
        return found


def difference(before: bytes, after: bytes) -> str | None:
    """Returns the section or symbol in which two objects differ, if there is one."""
    if before == after:
        return None
    old, new = read_object(before), read_object(after)
    found = next(differences([old], [new]), None)
    if found and found.symbol in found.code.defined:
        return found.code.defined[found.symbol].name
    return found.symbol if found else None


def differences(
    before: Sequence[ObjectCode],
    after: Sequence[ObjectCode],
    constants: Collection[str] = (),
    *,
    may_grow: bool = False,
) -> Iterator[Difference]:
    """Objects may come to share the statics named in `constants`, which no code changes.

    With `may_grow`, the linker may take more members of an archive, if nothing can notice them.
    """
    return _Comparison(Program(before), Program(after), constants, may_grow).differences()


class _Comparison:
    def __init__(self, old: Program, new: Program, constants: Collection[str], may_grow: bool):
        self._old, self._new, self._constants, self._may_grow = old, new, constants, may_grow
        self._became: dict[Static, Static] = {}
        self._was: dict[Static, tuple[Static, ObjectCode]] = {}

    def differences(self) -> Iterator[Difference]:
        yield from self._of_symbols()
        for name in self._old.sections.keys() | self._new.sections.keys():
            old, new = self._old.sections[name], self._new.sections[name]
            yield from self._of_sequence(old, new, "the section {} changes")
        for mark in self._old.marks.keys() ^ self._new.marks.keys():
            if mark in self._old.marks or not self._may_grow:
                owner = self._old.marks.get(mark) or self._new.marks[mark]
                yield Difference("the section {} changes", mark[0], owner)
        what = "the static initialiser that uses {} changes"
        changed = list(self._of_sequence(self._old.effects, self._new.effects, what))
        yield from changed or self._of_variables()
        if not self._may_grow:  # Within a program, each object has passed this already.
            yield from self._of_temporaries()
        setting_up = [code for step, code in self._old.steps if step.sets_up_streams]
        if setting_up and _first_streams(self._new) > _first_streams(self._old):
            yield Difference("{} is set up too late", "std::cout", setting_up[0])

    def _of_symbols(self) -> Iterator[Difference]:
        old, new = self._old, self._new
        for name, code in old.definers.items():
            if name in new.definers:
                yield from self._of_shapes(
                    name, code.defined[name], new.definers[name].defined[name], code
                )
            elif name not in code.on_demand or name in new.undefined:
                yield Difference("{} is lost", name, code)
        for name in new.definers.keys() - old.definers.keys():
            code = new.definers[name]
            if name in old.undefined or not (self._may_grow or name in code.on_demand):
                yield Difference("{} is new", name, code)
        # Even unused code makes a linker take what it needs from an archive, with all beside it.
        for name in old.undefined.keys() - new.undefined.keys() - new.definers.keys():
            yield Difference("{} is no longer needed", name, old.undefined[name])
        for name in () if self._may_grow else new.undefined.keys() - old.undefined.keys():
            yield Difference("{} is needed anew", name, new.undefined[name])

    def _of_shapes(
        self, name: str, old: Shape, new: Shape, code: ObjectCode
    ) -> Iterator[Difference]:
        if old.digest != new.digest:
            yield Difference("{} changes", name, code)
            return
        for was, now in zip(old.statics, new.statics, strict=True):
            first, owner = self._was.setdefault(now, (was, code))
            if first is not was and not self._is_constant(was):
                yield Difference("the static variable {} would be shared", was.name, code)
            elif self._became.setdefault(was, now) is not now:
                yield Difference("{} changes", name, owner)

    def _of_sequence(
        self, old: list[tuple[Shape, ObjectCode]], new: list[tuple[Shape, ObjectCode]], what: str
    ) -> Iterator[Difference]:
        """Checks that each old object's entries are in the new program, together and in order."""
        digests, place, is_lost = [shape.digest for shape, _ in new], 0, False
        for code, entries in groupby(old, key=lambda entry: entry[1]):
            shapes = [shape for shape, _ in entries]
            run = [shape.digest for shape in shapes]
            starts = (n for n in range(place, len(new)) if digests[n] == run[0])
            start = next((n for n in starts if digests[n : n + len(run)] == run), None)
            if start is None:
                pairs = zip_longest(shapes, digests[place : place + len(run)])
                yield Difference(what, next(s for s, now in pairs if s.digest != now).name, code)
            else:
                if start > place and not is_lost:
                    yield Difference(what, new[place][0].name, new[place][1])
                for was, (now, _) in zip(shapes, new[start:], strict=False):
                    yield from self._of_shapes(was.name, was, now, code)
                place = start + len(run)
            is_lost = start is None
        if place < len(new) and not is_lost:
            yield Difference(what, new[place][0].name, new[place][1])

    def _of_variables(self) -> Iterator[Difference]:
        """Checks that the same steps initialise each variable, between the same side effects."""
        old, new = _histories(self._old), _histories(self._new)
        firsts = {history[0][0] for history, _ in new.values()}
        for variable, (history, code) in old.items():
            twin = variable if isinstance(variable, str) else self._became.get(variable)
            if twin is None or (isinstance(variable, Static) and self._is_constant(variable)):
                is_same = history[0][0] in firsts
            else:
                is_same = twin in new and self._is_as_good(variable, history, new[twin][0])
            if not is_same:
                name = variable if isinstance(variable, str) else variable.name
                yield Difference("{} is initialised differently, or at another time", name, code)
        for variable in new.keys() - old.keys():
            if isinstance(variable, str) and variable in self._old.definers:
                yield Difference("a further initialiser uses {}", variable, new[variable][1])

    def _of_temporaries(self) -> Iterator[Difference]:
        """Checks the steps that only make a value for the next. A group may drop repeats."""
        old, new = (
            [(step.shape, code) for step, code in side.steps if step.is_of_a_temporary]
            for side in (self._old, self._new)
        )
        what, kept = "the static initialiser that uses {} changes", {s.digest for s, _ in new}
        lost = [
            Difference(what, shape.name, code) for shape, code in old if shape.digest not in kept
        ]
        in_turn = (shape.digest for shape, _ in old)
        added = (
            Difference(what, shape.name, code) for shape, code in new if shape.digest not in in_turn
        )
        yield from lost or islice(added, 1)

    def _is_as_good(self, variable: Static | str, old: _History, new: _History) -> bool:
        """Tells whether a variable's steps have passed only side effects that cannot reach it."""
        if [digest for digest, _ in old] != [digest for digest, _ in new]:
            return False
        moves = (sorted((was, now)) for (_, was), (_, now) in zip(old, new, strict=True))
        overtaken = (shape for start, end in moves for shape, _ in self._old.effects[start:end])
        return all(variable not in self._old.footprint(shape) for shape in overtaken)

    def _is_constant(self, static: Static) -> bool:
        """Tells whether a static variable is a constant that only its initialiser writes."""
        if static not in self._old.initialised:
            return False
        # The last identifier in a mangled name is that of the variable.
        name, rest = static.name, static.name.removeprefix("_Z")
        while static.name.startswith("_Z") and (found := _IDENTIFIER.search(rest)):
            name, rest = found[2][: int(found[1])], found[2][int(found[1]) :]
        return name in self._constants and not static.name.startswith(_IN_A_FUNCTION)


def _first_streams(program: Program) -> int:
    """Counts the steps that may print before the standard streams are set up."""
    steps = [step for step, _ in program.steps if step.reaches_out]
    return next((number for number, step in enumerate(steps) if step.sets_up_streams), 0)


def _histories(program: Program) -> dict[Static | str, tuple[_History, ObjectCode]]:
    """Lists each variable's steps, each with the number of side effects before it."""
    found: dict[Static | str, tuple[_History, ObjectCode]] = {}
    effects = 0
    for step, code in program.steps:
        if step.has_side_effect:
            effects += 1
        elif not step.sets_up_streams:
            for variable in step.variables:
                found.setdefault(variable, ([], code))[0].append((step.shape.digest, effects))
    return found


def first_to_blame(
    changes: list[Change], problem_with: Callable[[list[Change]], str | None]
) -> tuple[Change, str]:
    """Finds by bisection the first change with which a problem appears. All together have it."""

    @cache
    def problem(last: int) -> str:
        return problem_with(changes[: last + 1]) or ""

    first = bisect_left(range(len(changes) - 1), True, key=lambda last: bool(problem(last)))
    return changes[first], problem(first)
