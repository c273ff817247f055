"""Finding the part of a plan with which the whole build fails."""

import re
from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple

from doxtrend.pipeline.advice.unity.plan import Plan
from doxtrend.pipeline.speedup.building import Outcome

_FAILED_GROUP = re.compile(r"(?:^FAILED: |: \*\*\* \[).*/Unity/unity_doxtrend_(\d+)_", re.MULTILINE)


class Part(NamedTuple):
    """A group, or else the header of a target."""

    group: int | None
    target: str
    is_cpp: bool

    def __str__(self) -> str:
        return (
            f"group {self.group} of {self.target}" if self.group else f"the header of {self.target}"
        )


def parts_of(plan: Plan) -> list[Part]:
    groups = {n: Part(n, t.name, t.is_cpp) for t in plan.changes for n in t.members()}
    return [*(Part(None, t.name, t.is_cpp) for t in plan.changes if t.header), *groups.values()]


def take_out(plan: Plan, part: Part, reason: str) -> None:
    for target in plan.targets:
        if part.group:
            for source in target.members().get(part.group, ()):
                plan.move_out(source.path, reason)
        elif (target.name, target.is_cpp) == (part.target, part.is_cpp):
            target.header, target.pool, target.skips = [], None, {}


def named_in(plan: Plan, outcome: Outcome) -> Part | None:
    """The group whose compilation the build tool says has failed."""
    found = _FAILED_GROUP.search(outcome.log)
    return next((part for part in parts_of(plan) if found and part.group == int(found[1])), None)


def first_culprit(plan: Plan, fails: Callable[[Plan], object]) -> Part:
    """The whole plan fails, and none of it passes. This halves the parts between the two."""
    parts = parts_of(plan)
    passing, failing = 0, len(parts)
    while failing - passing > 1:
        middle, trial = (passing + failing) // 2, deepcopy(plan)
        for part in parts[middle:]:
            take_out(trial, part, "")
        if fails(trial):
            failing = middle
        else:
            passing = middle
    return parts[failing - 1]
