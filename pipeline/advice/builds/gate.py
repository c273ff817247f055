"""Judging the groups of the plan that a build uses, since an edit can make a clash in one."""

from collections.abc import Sequence

from doxtrend.pipeline.advice.builds.rules import clashes
from doxtrend.pipeline.advice.builds.targets import cmake_paths
from doxtrend.pipeline.advice.survey import Survey, obstacle_in
from doxtrend.pipeline.answers.budgets import violation
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.store.placed import Placed
from doxtrend.pipeline.weights.profile import load_profile

_MOST_NAMED = 10


def judge_groups(baseline: Placed, candidate: Placed, groups: Sequence[list[str]]) -> list[Row]:
    """Returns the clashes in the groups that the baseline did not have.

    A group lists CMake's paths.
    """
    found = _clashes_in(candidate, groups) if groups else {}
    known = _clashes_in(baseline, groups) if found else {}
    new = [(text, path) for text, path in found.items() if text not in known]
    return [violation("unity_group", text, path, []) for text, path in new[:_MOST_NAMED]]


def _clashes_in(placed: Placed, groups: Sequence[list[str]]) -> dict[str, str]:
    """Maps the description of each clash to the path that it is about."""
    release = placed.load()
    if obstacle := obstacle_in(release):
        return {f"the groups cannot be judged, as {obstacle}": release.tables["files"]["path"][0]}
    survey = Survey.of(release, load_profile(placed.profile))
    facts, found = survey.facts, {}
    nodes = {path: node for node, path in enumerate(cmake_paths(survey))}
    for group in groups:
        reads = {nodes[p]: facts.graph.reach[nodes[p]].every for p in group if p in nodes}
        for one, other, reason in clashes(facts, reads):
            if pair := next(((a, b) for a in one for b in other if a != b), None):
                first, second = (facts.codebase.labels[node] for node in sorted(pair))
                remedy = "Change that, or run `doxtrend speedup` again"
                found[f"{first} and {second} share a group, though {reason}. {remedy}"] = second
    return found
