"""Judging the groups of a plan that the build uses, since an edit can make a clash in one."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from pyroaring import BitMap

from doxtrend.pipeline.advice.survey import Survey, obstacle_in
from doxtrend.pipeline.advice.unity.judging import Judge
from doxtrend.pipeline.advice.unity.plan import is_planned_group
from doxtrend.pipeline.answers.budgets import violation
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.model.languages import is_source, is_unity_file
from doxtrend.pipeline.store.placed import Placed
from doxtrend.pipeline.weights.profile import load_profile

_MOST_NAMED = 10
_REMEDY = "Change that, or do `doxtrend speedup` again"


def group_violations(baseline: Placed, candidate: Placed) -> list[Row]:
    """What the baseline had too is none of the change's."""
    found = dict(_clashes(candidate))
    known = dict(_clashes(baseline)) if found else {}
    new = [(paths, text) for paths, text in found.items() if known.get(paths) != text]
    return [violation("unity_group", text, paths[-1], []) for paths, text in new[:_MOST_NAMED]]


def _clashes(placed: Placed) -> Iterator[tuple[tuple[str, ...], str]]:
    if not any(map(is_planned_group, placed.stored.read("files", "path")["path"])):
        return
    release = placed.load()
    if obstacle := obstacle_in(release):
        yield (release.tables["files"]["path"][0],), f"the groups cannot be judged, as {obstacle}"
        return
    survey = Survey.of(release, load_profile(placed.profile))
    labels, children = survey.facts.codebase.labels, survey.sized.graph.children
    jobs: dict[tuple[str, bool], dict[int, list[int]]] = defaultdict(dict)
    for unit, compilations in survey.sized.compilations.items():
        inner = (c for c in children[unit] if c < survey.sized.files and is_source(labels[c]))
        members = list(inner) if is_unity_file(labels[unit]) else [unit]
        for one in compilations:
            jobs[one.target, not survey.sized.is_c[unit]][unit] = members
    every = BitMap(member for own in jobs.values() for some in own.values() for member in some)
    judge = Judge(survey.facts, release, every)
    for (target, is_cpp), own in jobs.items():
        groups = [members for unit, members in own.items() if is_planned_group(labels[unit])]
        if not any(len(members) > 1 for members in groups):
            continue
        sources = [member for members in own.values() for member in members]
        alone, apart = judge.verdicts(target, sources, is_cpp=is_cpp)
        for members in (members for members in groups if len(members) > 1):
            for unit in filter(alone.__contains__, members):
                text = f"{labels[unit]} is in a group, though {alone[unit].reason}. {_REMEDY}"
                yield (labels[unit],), text
            for a, b in combinations(members, 2):
                if objection := apart.get(a, {}).get(b):
                    text = f"{labels[a]} and {labels[b]} share a group, though {objection.reason}"
                    yield (labels[a], labels[b]), f"{text}. {_REMEDY}"
