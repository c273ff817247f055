"""Judging one include: who would lose what if it were cut, and what they must include instead.

The planner removes the include, and visits its includer and then each file above, leaves first. A
file that no longer reaches something that it needs gets a repair: a forward declaration, or an
include of its own. At each stage, the rules in rules/ may refuse the cut. The walk ends where a
file's reach does not change.
"""

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Include
from doxtrend.pipeline.advice.cuts.rules import RULES
from doxtrend.pipeline.advice.cuts.rules.rule import (
    DECLARE,
    NARROW,
    UNUSED,
    Addition,
    Breakage,
    Judgement,
    Loss,
    Repair,
    Rule,
    Visit,
    WholeCut,
)
from doxtrend.pipeline.advice.effort import STEPS_A_VISIT
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.need import Need, Reach
from doxtrend.pipeline.model.languages import only_declares
from doxtrend.pipeline.system.collecting import grouped


class _RefusalError(Exception):
    def __init__(self, rule: Rule, objection: str | list[Need]) -> None:
        self.rule, self.objection = rule, objection


class Planner:
    """Judges includes. Applying a cut changes its graph, so later cuts are judged on the result."""

    def __init__(self, facts: Facts) -> None:
        self.codebase, self.facts = facts.codebase, facts
        self.graph, self._needs = self.facts.graph, self.facts.needs
        self.reach = self.graph.reach
        self._rules = grouped((rule.stage, rule) for rule in RULES)

    def judge(self, include: Include, *, is_local: bool = False) -> Judgement:
        """Judges an include. With `is_local`, it ignores the files that include the includer."""
        cut = Judgement(include, UNUSED)
        try:
            self._ask_rules(include)
            if is_local:
                self._visit(include.includer, cut)
            else:
                self.graph.walk_up([include.includer], lambda file: self._visit(file, cut))
                self._ask_rules(WholeCut(cut))
        except _RefusalError as refusal:
            rule, said = refusal.rule, refusal.objection
            reason, needs = (said, []) if isinstance(said, str) else ("", said)
            return Judgement(include, rule.verdict, reason, needs, rule.name)
        if own := cut.repairs.get(include.includer):
            labels = (self.codebase.labels[n] for n in own.includes if n >= self.codebase.files)
            is_lighter = sum(map(only_declares, labels)) == len(own.includes)
            cut.verdict, cut.needs = DECLARE if is_lighter else NARROW, own.needs
        return cut

    def apply(self, cut: Judgement) -> None:
        self.graph.unlink(cut.include)
        for file, repair in cut.repairs.items():
            for node in repair.includes:
                self.graph.link(file, node, is_firm=True)
            for declaration in repair.declarations:
                self._needs.add_declaration(file, declaration)
        for file, reach in cut.reach.items():
            self.reach[file] = reach

    def _ask_rules(self, subject: Include | Visit | Loss | Breakage | Addition | WholeCut) -> None:
        for rule in self._rules[type(subject)]:
            if objection := rule.check(self.facts, subject):
                raise _RefusalError(rule, objection)

    def _visit(self, file: int, cut: Judgement) -> bool:
        """Repairs the file, and returns whether its reach changes."""
        self.facts.effort.spend(STEPS_A_VISIT)
        before, after = self.reach[file], self.graph.reach_without(file, cut.include, cut.reach)
        visit = Visit(file, after, cut)
        if after != before and file in self.codebase.names and self.codebase.is_certain[file]:
            after = self._repaired(file, after, cut)
            lost, gone = self.graph.lost(file, after), before.every - after.every
            self._ask_rules(Loss(file, after, cut, lost, gone))
        self._ask_rules(visit)
        if after != before:
            cut.reach[file] = after
        return after != before

    def _repaired(self, file: int, after: Reach, cut: Judgement) -> Reach:
        repair = Repair()
        while broken := self._broken(file, self.graph.lost(file, after), after.every, repair):
            self._ask_rules(Breakage(file, broken, cut))
            to_include = [need for need in broken if not self.facts.can_declare(file, need)]
            # A forward declaration opens its namespaces too.
            declared = (n.declaration for n in broken if n.declaration and n not in to_include)
            opened = {part for one in declared for part in one.scope.split("::")}
            to_include = [n for n in to_include if not (n.is_namespace and n.name in opened)]
            to_include = [need for need in to_include if not need.is_namespace] or to_include
            repair.needs += to_include or broken
            if not to_include:
                repair.declarations += dict.fromkeys(n.declaration for n in broken if n.declaration)
                break
            entries = grouped((self._entry(file, need, after, cut), need) for need in to_include)
            # A header that another added header brings is left out, unless it is a standard header.
            for node in sorted(entries, key=lambda node: (-self._width(node), node)):
                is_met = all(after.firm.intersect(need.any_of) for need in entries[node])
                if node not in after.firm and not (is_met and node in self.facts.library.externals):
                    repair.includes.append(node)
                    after = after.joined(self.reach[node])
        if repair.needs:
            cut.repairs[file] = repair
        return after

    def _width(self, node: int) -> int:
        firm = self.reach[node].firm
        return len(firm) + len(self.facts.library.files_behind(firm))

    def _broken(self, file: int, lost: BitMap, reached: BitMap, repair: Repair) -> list[Need]:
        met = set(map(id, repair.needs))
        broken = [need for need in self._needs.broken(file, lost, reached) if id(need) not in met]
        return sorted(broken, key=lambda need: (need.name, need.provider))

    def _entry(self, file: int, need: Need, after: Reach, cut: Judgement) -> int:
        """What the file includes for a need: its provider, or the header that stands for that."""
        node, included, level = need.provider, cut.include.included, self.graph.level
        below = self.reach[included]
        while (
            node < self.codebase.files and node != included and not self._is_includable(node, below)
        ):
            parents = [
                p for p in self.graph.parents[node] if p in below.every and level[p] > level[node]
            ]
            node = min(parents, key=level.__getitem__, default=included)
        # The spelling that the code had is kept, as <cstdio> for <stdio.h>.
        lost = self.graph.lost(file, after) & need.any_of
        had = [one for one in lost if self.facts.is_same(node, one)] or list(lost & need.owners)
        node = node if node in had or not had else had[0]
        self._ask_rules(Addition(file, node, need, cut))
        return node

    def _is_includable(self, header: int, below: Reach) -> bool:
        traits = self.facts.traits
        return (
            header in below.firm
            and header not in traits.private
            and not self.graph.is_in_cycle(header)
            and self._needs.is_self_contained(header)
            and not traits.is_textual(header)
        )
