"""Judging the groups of a plan that the build uses, since an edit can make a clash in one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.ordering.order import Units
from doxtrend.pipeline.advice.survey import Survey, obstacle_in
from doxtrend.pipeline.advice.unity.doubts import Settled, settled_for
from doxtrend.pipeline.advice.unity.judging import Judge, Objection, among
from doxtrend.pipeline.answers.budgets import violation
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.model.languages import is_source, is_unity_file
from doxtrend.pipeline.store.placed import Placed
from doxtrend.pipeline.weights.profile import load_profile

_MOST_NAMED = 10
_REMEDY = "Change that, or do `doxtrend speedup` again"


class _Group(NamedTuple):
    target: str
    is_cpp: bool
    members: tuple[str, ...]
    settled: Settled

    def has_settled(self, objection: Objection) -> bool:
        """Whether its proof has settled objections of this sort."""
        if objection.is_of_start_up:
            return self.settled == Settled.START_UP
        return objection.is_doubt and self.settled != Settled.NOTHING


_Findings = dict[tuple[_Group, Objection], tuple[str, ...]]  # Each has the sources it is about.


def judge_groups(baseline: Placed, candidate: Placed) -> tuple[list[Row], list[str]]:
    """Returns violations and warnings. What the baseline had too is none of the change's."""
    if not _has_groups(candidate):
        return [], []
    new = _Side(candidate)
    if new.obstacle:
        if _has_groups(baseline) and _Side(baseline).obstacle == new.obstacle:
            return [], []
        text = f"the groups cannot be judged, as {new.obstacle}"
        return [violation("unity_group", text, new.first_path, [])], []
    groups = list(new.groups())
    found = new.findings(groups)
    known = _Side(baseline).findings(groups) if found else {}
    had_groups = _has_groups(baseline)
    clashes: dict[tuple[str, ...], str] = {}
    doubts: dict[tuple[str, ...], str] = {}
    for (group, objection), paths in found.items():
        is_known, text = (group, objection) in known, _sentence(paths, objection)
        if group.has_settled(objection):
            if not is_known:
                doubts.setdefault(paths, f"{text}. `doxtrend speedup` would prove it again.")
        elif not (is_known and had_groups):
            clashes.setdefault(paths, f"{text}. {_REMEDY}")
    violations = [violation("unity_group", text, paths[-1], []) for paths, text in clashes.items()]
    return violations[:_MOST_NAMED], list(doubts.values())[:_MOST_NAMED]


def _has_groups(placed: Placed) -> bool:
    return any(map(settled_for, placed.stored.read("files", "path")["path"]))


def _sentence(paths: tuple[str, ...], objection: Objection) -> str:
    state = "share a group" if len(paths) > 1 else "is in a group"
    return f"{' and '.join(paths)} {state}, though {objection.reason}"


class _Side:
    """The code before or after a change."""

    def __init__(self, placed: Placed) -> None:
        self._release = release = placed.load()
        self.obstacle, self.first_path = obstacle_in(release), release.tables["files"]["path"][0]
        if not self.obstacle:
            self._survey = Survey.of(release, load_profile(placed.profile))

    def groups(self) -> Iterator[_Group]:
        labels, sized = self._survey.facts.codebase.labels, self._survey.sized
        for unit, compilations in sized.compilations.items():
            members = tuple(labels[member] for member in self._sources_in(unit))
            if (settled := settled_for(labels[unit])) and len(members) > 1:
                for one in compilations:
                    yield _Group(one.target, not sized.is_c[unit], members, settled)

    def findings(self, groups: list[_Group]) -> _Findings:
        """The groups may be those of the other side."""
        if self.obstacle:
            return {}
        sized, codebase = self._survey.sized, self._survey.facts.codebase
        sources: dict[tuple[str, bool], list[int]] = defaultdict(list)
        for unit, compilations in sized.compilations.items():
            for compilation in compilations:
                sources[compilation.target, not sized.is_c[unit]] += self._sources_in(unit)
        every = BitMap(unit for units in sources.values() for unit in units)
        judge = Judge(self._survey.facts, self._release, every)
        found: _Findings = {}
        for (target, is_cpp), units in sources.items():
            bits = {codebase.labels[unit]: 1 << place for place, unit in enumerate(units)}
            own = {
                group: sum(bits.get(path, 0) for path in group.members)
                for group in groups
                if (group.target, group.is_cpp) == (target, is_cpp)
            }
            for group, members in own.items():
                inner = among(units, members)
                for unit, objection in judge.against_sources(target, inner, is_cpp=is_cpp):
                    found.setdefault((group, objection), (codebase.labels[unit],))
            conflicts = judge.conflicts(target, units, is_cpp=is_cpp) if own else ()
            for one, other, objection in conflicts:
                for group, members in own.items():
                    if pair := _pair_of(units, one & members, other & members):
                        paths = tuple(sorted(codebase.labels[unit] for unit in pair))
                        found.setdefault((group, objection), paths)
        return found

    def _sources_in(self, unit: int) -> list[int]:
        labels, sized = self._survey.facts.codebase.labels, self._survey.sized
        if not is_unity_file(labels[unit]):
            return [unit]
        return [c for c in sized.graph.children[unit] if c < sized.files and is_source(labels[c])]


def _pair_of(units: list[int], one: Units, other: Units) -> tuple[int, int] | None:
    if not (one and other):
        return None
    return next(((a, b) for a in among(units, one) for b in among(units, other) if a != b), None)
