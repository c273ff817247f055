"""Choosing the lines of one target's header, and the sources that do without it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from doxtrend.pipeline.advice.ordering.order import HeaderOrder, Units, as_flags
from doxtrend.pipeline.advice.precompile.safety import Objections, Safety
from doxtrend.pipeline.figures.sizes import LOADING
from doxtrend.pipeline.model.graph import Flags, Integers

# To write a header costs this many times parsing it. docs/faster-builds.md has the model.
WRITING = 2.0
_MOST_SECOND_THOUGHTS = 6


class Costs(NamedTuple):
    """What units read and what lines bring, in parts of known sizes."""

    of_units: Flags
    of_lines: dict[int, Flags]
    sizes: Integers

    def gain(self, content: Flags, skipped: Units) -> int:
        """The bytes that a header with this content saves, in the units that are not skipped."""
        users = self.of_units[~as_flags(skipped, len(self.of_units))]
        sizes = self.sizes * content
        return int(users.sum(axis=0) @ sizes - (WRITING + LOADING * len(users)) * sizes.sum())


class ChosenLine(NamedTuple):
    node: int
    added: set[int]
    objections: Objections


@dataclass
class HeaderPlan:
    skipped: Units
    lines: list[ChosenLine] = field(default_factory=list)
    gain: int = 0
    # Each was left out for its objections, and would otherwise have gained so much.
    refused: list[tuple[int, ChosenLine]] = field(default_factory=list)


class Chooser:
    def __init__(
        self, safeties: Sequence[Safety], costs: Costs, skipped: Units, must_have: Units
    ) -> None:
        """Each of the safeties has one way in which the units may read their files.

        The units in `skipped` never get the header, and those in `must_have` cannot do without.
        """
        self._safeties, self._costs = safeties, costs
        self._skipped, self._must_have = skipped, must_have
        self._judged: dict[tuple[int, ...], tuple[list[HeaderOrder], Objections]] = {}

    def best(self, kept: list[int], candidates: list[int], opener: int | None) -> HeaderPlan:
        """The header starts with the lines in `kept`. Most units read `opener` before all else."""
        plan = self._greedy(kept, candidates, (), ())
        if opener is not None and (plan.refused or plan.skipped != self._skipped):
            ordered = [opener, *(node for node in candidates if node != opener)]
            other = self._greedy(kept, ordered, [opener], ())
            if other.gain > plan.gain:
                return self._reconsidered(other, kept, ordered, [opener])
        return self._reconsidered(plan, kept, candidates, [])

    def objections_to(self, lines: Sequence[int]) -> Objections:
        """Returns those to the last of these lines, below the others."""
        return self._judge(tuple(lines))[1]

    def _reconsidered(
        self, plan: HeaderPlan, kept: list[int], candidates: list[int], forced: list[int]
    ) -> HeaderPlan:
        """To skip a source for one line may cost the later lines more, or may pay for them."""
        banned: list[int] = []
        tried: set[int] = set()
        for _ in range(_MOST_SECOND_THOUGHTS):
            skipping = [
                (count * plan.gain // len(self._costs.of_units), line)
                for line in plan.lines[len(kept) :]
                if (count := (line.objections.odd & ~self._skipped).bit_count())
            ]
            possible = (one for one in plan.refused if not one[1].objections.refusal)
            doubtful = [one for one in (*skipping, *possible) if one[1].node not in tried]
            if not doubtful:
                break
            node = max(doubtful, key=lambda one: one[0])[1].node
            tried.add(node)
            is_in = any(line.node == node for line in plan.lines)
            more = (forced, [*banned, node]) if is_in else ([*forced, node], banned)
            if (other := self._greedy(kept, candidates, *more)).gain > plan.gain:
                plan, (forced, banned) = other, more
        return plan

    def _greedy(
        self,
        kept: list[int],
        candidates: list[int],
        forced: Collection[int],
        banned: Collection[int],
    ) -> HeaderPlan:
        costs, plan = self._costs, HeaderPlan(self._skipped)
        content = np.zeros(len(costs.sizes), dtype=bool)
        for node in dict.fromkeys([*kept, *candidates]):
            trial = content | costs.of_lines[node]
            at_best = costs.gain(trial, plan.skipped) - plan.gain
            is_due = node in kept or node in forced
            if node in banned or (at_best <= 0 and not is_due):
                continue
            orders, objections = self._judge((*(line.node for line in plan.lines), node))
            line = ChosenLine(node, orders[0].added, Objections() if node in kept else objections)
            skipped = plan.skipped | line.objections.odd
            gain = plan.gain + at_best if skipped == plan.skipped else costs.gain(trial, skipped)
            is_possible = not line.objections.refusal and not skipped & self._must_have
            if is_possible and (gain > plan.gain or is_due):
                plan.lines.append(line)
                content, plan.skipped, plan.gain = trial, skipped, gain
            else:
                plan.refused.append((at_best, line))
        return plan

    def _judge(self, lines: tuple[int, ...]) -> tuple[list[HeaderOrder], Objections]:
        if not lines:
            return [HeaderOrder.empty() for _ in self._safeties], Objections()
        if lines not in self._judged:
            orders, found = [], Objections()
            for safety, before in zip(self._safeties, self._judge(lines[:-1])[0], strict=True):
                orders.append(before.followed_by(lines[-1], safety.readings))
                safety.object_to(orders[-1], found)
            self._judged[lines] = orders, found
        return self._judged[lines]
