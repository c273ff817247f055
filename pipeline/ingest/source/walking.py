"""Walking every unit of a release, and then each file that none of them reaches."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from doxtrend.pipeline.config.path_patterns import matching
from doxtrend.pipeline.cpp.directives import Directive
from doxtrend.pipeline.cpp.preprocessor.macros import History
from doxtrend.pipeline.cpp.preprocessor.program import Branch, IncludeLine
from doxtrend.pipeline.cpp.preprocessor.search import File, Link, Search
from doxtrend.pipeline.cpp.preprocessor.walk import Walk
from doxtrend.pipeline.ingest.source.compiler.questions import Questions, Reading
from doxtrend.pipeline.ingest.source.earlier_walks import Walker
from doxtrend.pipeline.ingest.source.files import CodeFiles
from doxtrend.pipeline.ingest.source.places import Places
from doxtrend.pipeline.ingest.source.units import Build, Unit
from doxtrend.pipeline.model.languages import file_name, is_source, usual_units
from doxtrend.pipeline.model.limits import MAX_ROUNDS_OF_QUESTIONS
from doxtrend.pipeline.system.collecting import grouped


class _Group(NamedTuple):
    """An `#if` with the branches that have followed it so far."""

    is_taken: bool  # Some unit takes the current branch.
    goes_on: bool  # Some unit comes to the next branch.
    is_undecided: bool  # This condition or an outer one is undecided, so any branch may be taken.


class Walked(NamedTuple):
    unit: Unit
    walk: Walk


@dataclass
class Walks:
    """What all walks of a release tell together. A file that a unit reaches is as units read it."""

    walker: Walker
    of_units: list[Walked] = field(default_factory=list)
    taken: set[Link] = field(default_factory=set)
    # Each file has the unit that first read it.
    first_readers: dict[File, Unit] = field(default_factory=dict)
    histories: dict[Reading, History] = field(default_factory=dict)
    uncertain: dict[File, str] = field(default_factory=dict)
    # Each include that a real compiler may take, with the cause and the search that would find it.
    undecided: dict[tuple[File, IncludeLine], tuple[str, Search]] = field(default_factory=dict)
    read_by_units: set[File] = field(default_factory=set)
    # The conditions under each answer that some unit has given. None stands for an undecided one.
    branches: dict[bool | None, set[Branch]] = field(default_factory=lambda: defaultdict(set))

    def add_unit(self, unit: Unit) -> None:
        walked = self.walker.walk(unit.file, unit.configuration)
        self.read_by_units |= walked.entered
        for answer, branches in walked.branches.items():
            self.branches[answer].update(branches)
        self._add_undecided(unit, walked, walked.entered)
        self.histories[Reading(unit.file.path, unit.options)] = walked.history
        self.of_units.append(Walked(unit, walked))
        # A header that stands for a unit may well refuse to be compiled alone.
        errors = walked.errors if is_source(unit.file.path) else {}
        flags = {unit.file: unit.why_uncertain} if unit.why_uncertain else {}
        self._add(unit, walked.taken, walked.entered, errors | walked.uncertain | flags)

    def add_unreached(self, unit: Unit) -> None:
        walked = self.walker.walk(unit.file, unit.configuration, self._not_worth_opening(unit))
        new = walked.entered.difference(self.first_readers)
        self._add_undecided(unit, walked, new)
        self.histories[Reading(unit.file.path, unit.options)] = walked.history
        taken = (link for link in walked.taken if link.includer in new)
        self._add(unit, taken, new, {f: why for f, why in walked.uncertain.items() if f in new})

    def _not_worth_opening(self, unit: Unit) -> frozenset[IncludeLine]:
        """Returns a file's last includes that need no walk, since their files are known already."""
        found: set[IncludeLine] = set()
        for step in reversed(unit.file.program.steps):
            if type(step) is Branch and found:
                break
            if type(step) is IncludeLine:
                search = unit.configuration.search
                link = step.header and search.link(unit.file, step, step.header, 0)
                if not link or (link.found.file and link.found.file not in self.first_readers):
                    break
                if link.found.file:
                    found.add(step)
        return frozenset(found)

    def decisions_in(self, file: File) -> set[tuple[int, bool | None]]:
        """The line of each condition, with every answer that a unit has given to it."""
        own = [step for step in file.program.steps if type(step) is Branch]
        return {(s.line, answer) for answer, met in self.branches.items() for s in own if s in met}

    def _add_undecided(self, unit: Unit, walked: Walk, files: set[File]) -> None:
        for (file, include), cause in walked.undecided.items():
            if file in files:
                self.undecided.setdefault((file, include), (cause, unit.configuration.search))

    def _add(
        self, unit: Unit, taken: Iterable[Link], files: set[File], uncertain: dict[File, str]
    ) -> None:
        self.taken.update(taken)
        self.first_readers |= dict.fromkeys(files.difference(self.first_readers), unit)
        for file, cause in uncertain.items():
            self.uncertain.setdefault(file, cause)


def walk_release(
    files: CodeFiles, places: Places, build: Build, questions: Questions, patterns: list[str]
) -> Walks:
    """Walks until the compilers have no more to tell. `patterns` are the setting `units`."""
    places.walker.set_own_names(build.own_names)
    walks = _walk_once(files, places, build, patterns)
    for _ in range(MAX_ROUNDS_OF_QUESTIONS):
        if not questions.ask_about(walks.histories, build.set_macros):
            break
        walks = _walk_once(files, places, build, patterns)
    return walks


def _walk_once(files: CodeFiles, places: Places, build: Build, patterns: list[str]) -> Walks:
    walks = Walks(places.walker)
    includers = grouped((file_name(h.spelled), p) for p in files.own for h in files.headers_in(p))
    units = list(build.units())
    if patterns:
        wanted = matching(patterns, {*files.own, *(unit.file.path for unit in units)})
        units = [unit for unit in units if unit.file.path in wanted]
    else:
        parts = {p for p in files.own if not all(map(is_source, includers[file_name(p)]))}
        wanted = set() if units else usual_units(files.own, parts)
    units += [build.alone(places.of(p)) for p in sorted(wanted - {u.file.path for u in units})]
    for unit in units:
        walks.add_unit(unit)
    # Files that nothing includes come first, and so give the others their usual macros.
    for path in sorted(files.own, key=lambda path: bool(includers[file_name(path)])):
        if places.of(path) not in walks.first_readers:
            walks.add_unreached(build.alone(places.of(path)))
    return walks


def skipped_lines(
    directives: Iterable[Directive], decisions: Collection[tuple[int, bool | None]]
) -> list[int]:
    """Returns their lines. `decisions` has each condition's line, with each result that it had."""
    groups, skipped = [_Group(True, False, False)], []
    for index, name, _ in directives:
        line, is_reached = index + 1, groups[-1].is_taken
        is_next_branch = name in ("elif", "elifdef", "elifndef", "else") and len(groups) > 1
        if name in ("if", "ifdef", "ifndef") or is_next_branch:
            before = groups.pop() if is_next_branch else groups[-1]
            is_reached = before.goes_on if is_next_branch else before.is_taken
            if before.is_undecided or (line, None) in decisions:
                groups.append(_Group(True, True, True))
            elif name == "else":
                groups.append(_Group(is_reached, False, False))
            else:
                groups.append(_Group((line, True) in decisions, (line, False) in decisions, False))
        elif name == "endif" and len(groups) > 1:
            groups.pop()
        if not is_reached:
            skipped.append(line)
    return skipped
