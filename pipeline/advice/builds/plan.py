"""A plan for a faster build: which sources are compiled together, and with which header."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from doxtrend.pipeline.system.collecting import grouped

Aim = Literal["edits", "clean"]

USUAL_CORES = 4  # The table `unity_advice` is planned for this number of cores.


class Source(NamedTuple):
    node: int
    path: str
    cmake_path: str
    # Its initialisers must keep their place in the link order.
    has_ordered_initialisers: bool = False


class Line(NamedTuple):
    """An include in a precompiled header."""

    node: int
    spelled: str


@dataclass(eq=False)
class TargetPlan:
    """The groups and the precompiled header for the sources of one target in one language."""

    name: str
    is_cpp: bool
    sources: list[Source]  # The sources are in link order.
    groups: dict[Source, int] = field(default_factory=dict)
    alone: dict[Source, str] = field(default_factory=dict)  # Each source has why it is in no group.
    skips: dict[Source, str] = field(default_factory=dict)  # These sources skip the header.
    header: list[Line] = field(default_factory=list)
    pool: int | None = None  # The targets with one number here share their header.

    def members(self) -> dict[int, list[Source]]:
        found = grouped((self.groups[one], one) for one in self.sources if one in self.groups)
        return dict(sorted(found.items()))

    def jobs(self) -> list[list[Source]]:
        """Returns the sources of each run of the compiler."""
        single = ([source] for source in self.sources if source not in self.groups)
        return [*self.members().values(), *single]

    def has_header(self, job: list[Source]) -> bool:
        return bool(self.header) and self.skips.keys().isdisjoint(job)

    def regroup(self, sources: Collection[Source], reason: str) -> None:
        """Takes these out of their groups, and puts them into a new one."""
        self.groups |= dict.fromkeys(sources, self._free_number())
        self._tidy(reason)

    def leave_alone(self, sources: Collection[Source], reason: str) -> None:
        self.groups = {s: number for s, number in self.groups.items() if s not in sources}
        self.alone |= dict.fromkeys(sources, reason)
        self._tidy("no other source is left in its group")

    def _free_number(self) -> int:
        return 1 + max(self.groups.values(), default=0)

    def _tidy(self, reason: str) -> None:
        """Splits the groups that would reorder static initialisers, and drops groups of one."""
        ended, current = set[int | None](), None
        for place, source in enumerate(self.sources):
            number = self.groups.get(source)
            if source.has_ordered_initialisers and number != current:
                ended.add(current)
                if number and number in ended:
                    rest = [s for s in self.sources[place:] if self.groups.get(s) == number]
                    self.groups |= dict.fromkeys(rest, self._free_number())
                current = self.groups.get(source)
        for first, *others in self.members().values():
            if not others:
                del self.groups[first]
                self.alone[first] = reason


@dataclass
class Plan:
    # One clean build counts as this many mean commits. With None, only clean builds count.
    clean: float | None
    cores: int
    targets: list[TargetPlan]
    notes: list[str] = field(default_factory=list)

    @property
    def aim(self) -> Aim:
        return "clean" if self.clean is None else "edits"

    @property
    def changes(self) -> list[TargetPlan]:
        return [target for target in self.targets if target.groups or target.header]

    def to_json(self) -> str:
        targets = [
            [list(value.items()) if isinstance(value, dict) else value for value in values]
            for values in (vars(target).values() for target in self.targets)
        ]
        return json.dumps([self.clean, self.cores, targets, self.notes])

    @classmethod
    def from_json(cls, text: str) -> "Plan":
        clean, cores, targets, notes = json.loads(text)
        plan = cls(clean, cores, [], notes)
        for name, is_cpp, sources, *tables, header, pool in targets:
            groups, alone, skips = ({Source(*key): value for key, value in one} for one in tables)
            sources, header = list(map(Source._make, sources)), list(map(Line._make, header))
            plan.targets += [TargetPlan(name, is_cpp, sources, groups, alone, skips, header, pool)]
        return plan
