"""Proving a patch with the compiler.

The translation units are compiled in a scratch copy before and after the patch, and their objects
are compared. A cut that changes an object is dropped, and the patch is planned again without it.
"""

import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.cuts.patch import Candidate, Cut, Patch
from doxtrend.pipeline.cpp.directives import included_by
from doxtrend.pipeline.model.graph import IncludeGraph
from doxtrend.pipeline.model.languages import (
    TEXTUAL_SUFFIXES,
    file_name,
    is_c_family,
    is_source,
    suffix,
)
from doxtrend.pipeline.system.collecting import closure, grouped
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.terminal.progress import Advance
from doxtrend.pipeline.text.wording import abridged
from doxtrend.pipeline.toolchain.command_copy import CommandCopy
from doxtrend.pipeline.toolchain.compiling import Reading, ScratchCommand
from doxtrend.pipeline.toolchain.processes import Cores
from doxtrend.pipeline.toolchain.sandbox import new_sandbox
from doxtrend.pipeline.verify.comparison import difference, first_to_blame
from doxtrend.pipeline.verify.objects import has_static_initialisers, sets_up_streams

Texts = dict[str, bytes]  # The name of each edited file maps to its new text.

_ANY_FILE = "/"  # This node stands for any file, where an include is given by a macro.


class Measurement(NamedTuple):
    units: int
    bytes: tuple[int, int]  # Each pair is before and after.
    seconds: tuple[float, float]


@dataclass
class Proof:
    patch: Patch
    dropped: dict[Candidate, str] = field(default_factory=dict)  # The compiler refuses these.
    unproved: dict[Candidate, str] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # These units fail without the patch.
    unbuilt: set[str] = field(default_factory=set)  # These files have left a cut unproved.
    built: set[str] = field(default_factory=set)  # The commands compile or read these.
    measured: Measurement | None = None


class Trial(NamedTuple):
    """A unit must give the same object. Or, with that unit's flags, a header must compile alone."""

    unit: ScratchCommand
    header: str | None = None


class _Result(NamedTuple):
    problem: str | None
    seconds: float
    loses_streams: bool = False  # The unit no longer has what <iostream> put into it.


class Trials:
    def __init__(self, scratch: CommandCopy, cores: Cores) -> None:
        self._scratch, self._cores = scratch, cores
        self._units = [ScratchCommand(c, scratch) for c in scratch.commands if not c.is_of_a_header]
        # These units fail without the patch, for these reasons.
        self.broken: dict[ScratchCommand, str] = {}
        self._readings: dict[ScratchCommand, Reading] = {}
        # These are the objects before the patch, compressed.
        self._objects: dict[ScratchCommand, bytes] = {}
        self._seconds: dict[ScratchCommand, float] = {}
        self._results: dict[tuple[Trial, str], _Result] = {}
        self._suspects: set[Trial] = set()  # These have failed once, and so are tried first.
        self._never_alone: set[str] = set()
        self._names = _graph_of_names(scratch.files)

    @property
    def has_no_sound_unit(self) -> bool:
        return len(self.broken) == len(self._units) > 0

    @property
    def sources(self) -> set[str]:
        return {unit.name for unit in self._units if unit not in self.broken}

    def survey(self, edited: Collection[str]) -> set[str]:
        """Finds what the units read before any edit. Returns the files that a sound unit reads."""
        self._scratch.edit({})
        due = [u for u in self._units if u not in self._readings and self._may_read(u, edited)]
        for unit, reading in self._cores.each(ScratchCommand.read, due):
            self._readings[unit] = reading
            self.broken |= {unit: reading.error} if reading.error else {}
        sound = (one.files for unit, one in self._readings.items() if unit not in self.broken)
        return set[str]().union(*sound)

    def compile_before(self, edited: Collection[str]) -> bool:
        """Returns whether every unit that reads one of these files compiles as it is."""
        self._scratch.edit({})
        due = [unit for unit in self._affected(edited) if unit not in self._objects]
        for unit, (error, seconds, made) in self._cores.each(ScratchCommand.compile, due):
            self._objects[unit], self._seconds[unit] = zlib.compress(made, 1), seconds
            self.broken |= {unit: error} if error else {}
        return self.broken.keys().isdisjoint(due)

    @cached_property
    def _initialisers_without_iostream(self) -> str | None:
        """Names a unit that has static initialisers, and relies on another unit's <iostream>."""
        self._scratch.edit({})
        found = self._cores.each(self._may_need_iostream, self._units)
        return next((unit.name for unit, may_need_it in found if may_need_it), None)

    def _may_need_iostream(self, unit: ScratchCommand) -> bool:
        if unit in self._objects:
            made = zlib.decompress(self._objects[unit])
        # Preprocessing tells this faster than compiling.
        elif sets_up_streams(unit.preprocessed()):
            return False
        else:
            made = unit.compile().output
        return bool(made) and has_static_initialisers(made) and not sets_up_streams(made)

    def first_failure(self, texts: Texts) -> Trial | None:
        units = self._affected(texts)
        headers = (n for n in texts if not is_source(n) and suffix(n) not in TEXTUAL_SUFFIXES)
        checks = [
            Trial(next(unit for unit in units if header in self._readings[unit].files), header)
            for header in headers
            if header not in self._never_alone
        ]
        checks = sorted([*checks, *map(Trial, units)], key=lambda one: one not in self._suspects)
        self._scratch.edit(texts)
        failing = None
        for check, result in self._cores.each(lambda one: self._result(one, texts), checks):
            if result.problem:
                failing = check
                break
        # The search for static initialisers needs all cores, so it can run only now.
        failing = failing or next((check for check in checks if self.problem(check, texts)), None)
        self._suspects.update([failing] if failing else [])
        return failing

    def problem(self, check: Trial, texts: Texts) -> str | None:
        self._scratch.edit(texts)
        result = self._result(check, texts)
        if result.loses_streams and (starting := self._initialisers_without_iostream):
            return _without_streams(check.unit.name, starting)
        return result.problem

    def is_excused(self, check: Trial) -> bool:
        """Tells whether the check fails without any edit too, and if so never runs it again."""
        if not self.problem(check, {}):
            return False
        if check.header:
            self._never_alone.add(check.header)
        else:
            self.broken[check.unit] = "it gives another object each time"
        return True

    def measure(self, texts: Texts) -> Measurement:
        """Measures the affected units before and after a patch that has passed every check."""
        self._scratch.edit(texts)
        units = self._affected(texts)
        after = sum(reading.bytes for _, reading in self._cores.each(ScratchCommand.read, units))
        seconds = sum(self._result(Trial(unit), texts).seconds for unit in units)
        sizes = sum(self._readings[unit].bytes for unit in units), after
        return Measurement(len(units), sizes, (sum(map(self._seconds.__getitem__, units)), seconds))

    def _affected(self, edited: Collection[str]) -> list[ScratchCommand]:
        sound = (u for u in self._units if u in self._readings and u not in self.broken)
        return [unit for unit in sound if not self._readings[unit].files.isdisjoint(edited)]

    def _may_read(self, unit: ScratchCommand, files: Iterable[str]) -> list[str]:
        """Returns those of the files that a unit may include in any branch, going by file names."""
        index, reach = self._names.index, self._names.reach
        forced = (file_name(name).removesuffix(".pch") for name in unit.command.options.forced)
        starts = [reach[index[name]] for name in (unit.file.name, *forced) if name in index]
        if unit.file.name not in index or any(index[_ANY_FILE] in one for one in starts):
            return list(files)
        return [f for f in files if any(index[file_name(f)] in one for one in starts)]

    def _result(self, check: Trial, texts: Texts) -> _Result:
        """Returns a check's result for the edits that are in place.

        It is cached by the files in reach.
        """
        key = (
            check,
            digest([(name, texts[name].hex()) for name in self._may_read(check.unit, texts)]),
        )
        if key not in self._results:
            self._results[key] = self._run(check)
        return self._results[key]

    def _run(self, check: Trial) -> _Result:
        unit, header = check
        if header:
            error, seconds, _ = unit.compile_alone(header)
            return _Result(error and f"{header} no longer compiles alone: {error}", seconds)
        error, seconds, made = unit.compile()
        if error:
            return _Result(f"{unit.name} no longer compiles: {error}", seconds)
        before = zlib.decompress(self._objects[unit])
        if place := difference(before, made):
            return _Result(f"the object of {unit.name} changes, in {place}", seconds)
        loses_streams = sets_up_streams(before) and not sets_up_streams(made)
        if loses_streams and has_static_initialisers(made):
            return _Result(_without_streams(unit.name, unit.name), seconds)
        return _Result(None, seconds, loses_streams)


def _without_streams(unit: str, user: str) -> str:
    return f"{unit} loses the streams that a static initialiser in {user} may use"


def _graph_of_names(locations: Iterable[Path]) -> IncludeGraph:
    """Builds an include graph by file names alone, which holds under any flags."""
    by_name = grouped((location.name, location) for location in locations)
    edges: set[tuple[str, str]] = set()

    def included_names(name: str) -> set[str]:
        spellings = {one for file in by_name[name] for one in included_by(file.read_bytes())}
        names = {file_name(one.replace("\\", "/")) if one else _ANY_FILE for one in spellings}
        edges.update((name, one) for one in names - {name} if one in by_name or one == _ANY_FILE)
        return names & by_name.keys()

    closure(filter(is_c_family, by_name), included_names)
    return IncludeGraph([_ANY_FILE, *sorted(by_name)], sorted(edges))


def verify(
    plan: Callable[[Collection[Candidate]], Patch],
    databases: Sequence[Path],
    cores: int,
    advance: Advance,
) -> Proof:
    """Returns a patch that the compiler has proved. `plan` makes one without the given cuts."""
    proof = Proof(plan(()))
    with new_sandbox() as sandbox:
        copy = CommandCopy(sandbox, proof.patch.checkout.folder, databases)
        trials = Trials(copy, Cores(cores, advance))
        while proof.patch.cuts and not proof.measured:
            left_out = len(proof.dropped) + len(proof.unproved)
            _try(proof, trials)
            if len(proof.dropped) + len(proof.unproved) > left_out:
                proof.patch = plan({*proof.dropped, *proof.unproved})
    proof.broken = {unit.name: error for unit, error in trials.broken.items()}
    if trials.has_no_sound_unit:
        name, error = min(proof.broken.items())
        raise DoxtrendError(f"Nothing can be proved: no unit compiles as it is. {name}: {error}")
    return proof


def _try(proof: Proof, trials: Trials) -> None:
    """Proves the patch, or else marks a cut as dropped or a unit as broken for the next try."""
    patch = proof.patch
    texts = _texts(patch, patch.cuts)
    in_the_build = trials.survey(texts)
    proof.built |= {patch.checkout.path_of(name) for name in in_the_build | trials.sources}
    for cut in patch.cuts:
        # What a build has generated elsewhere is no file of the checkout.
        checkout = patch.checkout
        reached = {path: checkout.real_name(path) for path in filter(checkout.has, cut.reached)}
        if outside := {path: name for path, name in reached.items() if name not in in_the_build}:
            names = abridged(list(outside.values()))
            proof.unproved[cut.candidate] = f"no working command compiles {names}"
            proof.unbuilt.update(outside)
    if any(cut.candidate in proof.unproved for cut in patch.cuts):
        return
    if not trials.compile_before(texts):
        return
    if not (check := trials.first_failure(texts)):
        proof.measured = trials.measure(texts)
    elif not trials.is_excused(check):
        cut, problem = first_to_blame(
            patch.cuts, lambda cuts: trials.problem(check, _texts(patch, cuts))
        )
        proof.dropped[cut.candidate] = problem


def _texts(patch: Patch, cuts: list[Cut]) -> Texts:
    edited = patch.edited_by(cuts)
    return {patch.checkout.real_name(p): file.text_with_old_numbers for p, file in edited.items()}
