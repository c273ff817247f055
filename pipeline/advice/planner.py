"""Judging one include: what its includer, and each file above, would lose and must get instead."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field

from pyroaring import BitMap

from doxtrend.pipeline.advice.left_alone import NEEDED, UNKNOWN, LeftAlone
from doxtrend.pipeline.advice.needs import Need, Needs
from doxtrend.pipeline.advice.project import Include, Project
from doxtrend.pipeline.advice.routes import Reach, Route, met_too_late
from doxtrend.pipeline.advice.standard_names import as_good_as
from doxtrend.pipeline.cpp.names import Declaration
from doxtrend.pipeline.model.languages import is_source

UNUSED, DECLARE, NARROW = "unused", "declare", "narrow"

_STEPS_A_VISIT = 5  # A visit to a file takes about as long as finding so many needs.


@dataclass
class Repair:
    """What one file must add."""

    includes: list[int] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)


@dataclass
class Judgement:
    include: Include
    verdict: str
    reason: str = ""  # For a cut it follows from the repairs.
    needs: list[Need] = field(default_factory=list)
    repairs: dict[int, Repair] = field(default_factory=dict)
    reach: dict[int, Reach] = field(default_factory=dict)  # After the cut, where it changes.

    @property
    def is_cut(self) -> bool:
        return self.verdict not in (NEEDED, UNKNOWN)


class _RefusalError(Exception):
    def __init__(self, verdict: str, reason: str, needs: list[Need] | None = None) -> None:
        self.verdict, self.reason, self.needs = verdict, reason, needs or []


class Planner:
    """Its graph changes as cuts are applied, so that each next one is judged after them."""

    def __init__(self, project: Project, is_c: list[bool]) -> None:
        self.project = project
        self._visits = 0
        graph = project.graph(project.includes)
        firm = project.graph(
            [include for include in project.includes if not include.is_conditional]
        )
        self.reach = list(map(Reach, graph.reach, firm.reach))
        self._needs, self._left_alone = Needs(project, graph, is_c), LeftAlone(project)
        self._children: dict[int, dict[int, bool]] = defaultdict(dict)  # In order; is it firm?
        self._parents: dict[int, set[int]] = defaultdict(set)
        self._under_if: dict[int, list[int]] = defaultdict(list)
        for include in sorted(project.includes, key=lambda include: include.line or 0):
            if include.is_conditional:
                self._under_if[include.includer].append(include.included)
            self._link(include.includer, include.included, not include.is_conditional)
        self._branching = BitMap(self._under_if)
        self._elsewhere: dict[int, list[int]] = defaultdict(list)  # Includers in other builds.
        for includer, included in project.inactive:
            self._elsewhere[included].append(includer)
        self._component = {node: nodes for nodes in graph.components for node in nodes}
        self._level = {node: n for n, nodes in enumerate(graph.components) for node in nodes}
        self._exported = {i.included for i in project.includes if i.pragma == "export"}
        self._unreadable = project.foreign | BitMap(
            file
            for file in range(project.files)
            if file not in project.names or not project.names[file].is_understood
        )

    @property
    def steps(self) -> int:
        """The effort so far. Unlike a time, it is the same on every machine."""
        return self._needs.made + _STEPS_A_VISIT * self._visits

    def judge(self, include: Include, *, is_local: bool = False) -> Judgement:
        """With `is_local`, only the includer counts, and not the files that reach it."""
        if settled := self._left_alone.verdict(include):
            return Judgement(include, *settled)
        cut = Judgement(include, UNUSED)
        try:
            self._refuse_if_used(include)
            if is_local:
                self._visit(include.includer, cut)
            else:
                self._walk(cut)
        except _RefusalError as refusal:
            return Judgement(include, refusal.verdict, refusal.reason, refusal.needs)
        if own := cut.repairs.get(include.includer):
            is_lighter = set(own.includes) <= {self.project.external("iosfwd")}
            cut.verdict, cut.needs = DECLARE if is_lighter else NARROW, own.needs
        return cut

    def apply(self, cut: Judgement) -> None:
        includer, included = cut.include[:2]
        del self._children[includer][included]
        self._parents[included].remove(includer)
        for file, repair in cut.repairs.items():
            for node in repair.includes:
                self._link(file, node, True)
            for declaration in repair.declarations:
                self._needs.add_declaration(file, declaration)
        for file, reach in cut.reach.items():
            self.reach[file] = reach

    def _link(self, includer: int, included: int, is_firm: bool) -> None:
        self._children[includer][included] = is_firm
        self._parents[included].add(includer)

    def _refuse_if_used(self, include: Include) -> None:
        """A file includes what it uses, though another route may bring that too."""
        includer, included = include[:2]
        by_provider = self._needs.by_provider(includer)
        left = self._without(includer, {}, include).every
        needs = [
            need
            for need in by_provider.get(included, ())
            if self._is_same(need.provider, included)
            and not (need.declaration and self._can_declare(includer))
            and (need.only_with is None or left.intersect(need.only_with))
            and includer not in need.any_of
            and not need.is_namespace
        ]
        if self._left_alone.is_umbrella(included) if included < self.project.files else False:
            below = self.reach[included].every - left
            needs += [
                need for node in below for need in by_provider.get(node, ()) if not need.declaration
            ]
        if needs:
            raise _RefusalError(NEEDED, "", [n for n in needs if not n.is_namespace] or needs)
        if len(self._component[includer]) > 1:
            raise _RefusalError(UNKNOWN, f"{self.project.shown(includer)} is in a cycle")

    def _walk(self, cut: Judgement) -> None:
        """Leaves first, so that each file sees the repairs of those that it includes."""
        start = cut.include.includer
        pending, seen = [(self._level[start], start)], {start}
        while pending:
            _, file = heapq.heappop(pending)
            if self._visit(file, cut):
                for parent in self._parents[file] - seen:
                    seen.add(parent)
                    heapq.heappush(pending, (self._level[parent], parent))
        for file, after in cut.reach.items():
            for other in self._elsewhere.get(file, ()):
                left = cut.reach.get(other, self.reach[other]).every | after.every
                self._check_other_build(other, self.reach[file].every - left, left)

    def _visit(self, file: int, cut: Judgement) -> bool:
        """Repairs the file, and returns whether its reach changes."""
        self._visits += 1
        after = self._without(file, cut.reach, cut.include)
        self._refuse_if_unknown(file, is_losing=after != self.reach[file])
        if after != self.reach[file]:
            after = self._repaired(file, after, cut)
        self._refuse_if_too_late(file, cut)
        if after != self.reach[file]:
            cut.reach[file] = after
        return file in cut.reach

    def _without(self, file: int, changed: dict[int, Reach], include: Include) -> Reach:
        cycle = self._component[file]
        children = [
            (changed.get(child, self.reach[child]), is_firm)
            for member in cycle
            for child, is_firm in self._children[member].items()
            if child not in cycle and (member, child) != include[:2]
        ]
        return Reach(
            BitMap.union(BitMap(cycle), *(reach.every for reach, _ in children)),
            BitMap.union(BitMap(cycle), *(reach.firm for reach, is_firm in children if is_firm)),
        )

    def _lost(self, file: int, after: Reach) -> BitMap:
        lost = self.reach[file].missing_from(after)
        # What a lost file brought under an #if goes too: another route may have another condition.
        for branching in lost & self._branching:
            for child in self._under_if[branching]:
                lost |= self.reach[child].every - after.firm
        return lost

    def _refuse_if_unknown(self, file: int, *, is_losing: bool) -> None:
        """Without a file's code, even the order of its includes is unknown, and may matter."""
        project = self.project
        if file not in project.names or (is_losing and not project.is_certain[file]):
            raise _RefusalError(
                UNKNOWN, f"{project.shown(file)} reaches it, and its code or includes are not known"
            )

    def _refuse_if_too_late(self, file: int, cut: Judgement) -> None:
        if needs := self._needs.placed(file):
            before = [
                Route(n, is_firm, self.reach[n]) for n, is_firm in self._children[file].items()
            ]
            after = [
                Route(route.included, route.is_firm, cut.reach.get(route.included, route.reach))
                if (file, route.included) != cut.include[:2]
                else None
                for route in before
            ]
            if late := met_too_late(needs, before, after):
                self._refuse_unless_repairable(file, late, cut)

    def _repaired(self, file: int, after: Reach, cut: Judgement) -> Reach:
        project, repair = self.project, Repair()
        while broken := self._broken(file, self._lost(file, after), after.every, repair):
            self._refuse_unless_repairable(file, broken, cut)
            to_include = [n for n in broken if not (n.declaration and self._can_declare(file))]
            to_include = [n for n in to_include if not n.is_namespace] or to_include
            repair.needs += to_include or broken
            if not to_include:
                repair.declarations += dict.fromkeys(n.declaration for n in broken if n.declaration)
                break
            entries = {self._entry(file, need, after, cut) for need in to_include}
            # One that another brings is not written, unless it is a standard header.
            widest = sorted(entries, key=lambda node: (-len(self.reach[node].firm), node))
            for node in widest:
                if node not in after.firm:
                    repair.includes.append(node)
                    after = after.joined(self.reach[node])
        lost = self._lost(file, after)
        if unreadable := (self.reach[file].every - after.every) & self._unreadable:
            name = project.shown(unreadable.min())
            raise _RefusalError(UNKNOWN, f"it also brings {name}, whose names are not known")
        if features := [node for node in lost if self._left_alone.sets_features(node)]:
            raise _RefusalError(
                NEEDED, f"it brings the configuration header {project.shown(features[0])}"
            )
        for node in lost if is_source(project.labels[file]) else ():
            if started := self._left_alone.started_by(node):
                raise _RefusalError(
                    UNKNOWN, f"{started} in {project.shown(node)} may run code at start-up"
                )
        if repair.needs:
            cut.repairs[file] = repair
        return after

    def _broken(self, file: int, lost: BitMap, reached: BitMap, repair: Repair) -> list[Need]:
        by_provider, left = self._needs.by_provider(file), reached - lost
        met = set(map(id, repair.needs))
        at_risk = {id(n): n for node in by_provider.keys() & lost for n in by_provider[node]}
        broken = [n for key, n in at_risk.items() if key not in met and n.is_broken(lost, left)]
        return sorted(broken, key=lambda need: (need.name, need.provider))

    def _refuse_unless_repairable(self, file: int, broken: list[Need], cut: Judgement) -> None:
        shown, is_includer = self.project.shown(file), file == cut.include.includer
        if fixed := [need for need in broken if not need.can_move]:
            if is_includer:
                raise _RefusalError(NEEDED, "", fixed)
            raise _RefusalError(NEEDED, f"for {shown}: {fixed[0].explained(fixed[0].name)}")
        has_place = any(self._children[file].values())
        is_pasted = self._left_alone.is_textual(file) and bool(self._parents[file])
        if len(self._component[file]) > 1 or is_pasted or not has_place:
            raise _RefusalError(
                UNKNOWN, f"{shown} uses {broken[0].name}, and has no safe place for an include"
            )

    def _entry(self, file: int, need: Need, after: Reach, cut: Judgement) -> int:
        """What the file includes for a need: its provider, or the header that stands for that."""
        node, included = need.provider, cut.include.included
        below = self.reach[included]
        while (
            node < self.project.files and node != included and not self._is_includable(node, below)
        ):
            parents = [
                p
                for p in self._parents[node]
                if p in below.every and self._level[p] > self._level[node]
            ]
            node = min(parents, key=self._level.__getitem__, default=included)
        # The spelling that the code had is kept, as <cstdio> for <stdio.h>.
        lost = self._lost(file, after) & need.any_of
        had = [other for other in lost if self._is_same(node, other)] or list(lost & need.owners)
        node = node if node in had or not had else had[0]
        if file == cut.include.includer and self._is_same(node, included):
            raise _RefusalError(NEEDED, "", [need])
        if node < self.project.files and not self._needs.is_self_contained(node):
            shown = self.project.shown
            raise _RefusalError(
                UNKNOWN, f"{shown(file)} would need {shown(node)}, which does not stand alone"
            )
        return node

    def _is_includable(self, header: int, below: Reach) -> bool:
        return (
            header in below.firm
            and header not in self._exported
            and len(self._component[header]) == 1
            and self._needs.is_self_contained(header)
            and not self._left_alone.is_textual(header)
        )

    def _is_same(self, provider: int, node: int) -> bool:
        if provider == node or min(provider, node) < self.project.files:
            return provider == node
        wanted, given = self.project.labels[provider], self.project.labels[node]
        return given in as_good_as(wanted) and given == f"c{wanted.removesuffix('.h')}"

    def _can_declare(self, file: int) -> bool:
        return not is_source(self.project.labels[file])

    def _check_other_build(self, file: int, lost: BitMap, left: BitMap) -> None:
        """A file that includes it only under an #if that Doxygen did not take."""
        names = self.project.names.get(file)
        if lost and (names is None or self._needs.would_miss(file, lost, left)):
            raise _RefusalError(
                UNKNOWN, f"{self.project.shown(file)} may lean on it in another build"
            )
