"""Judging one release: against its predecessor by the rules of the gate, and for drift."""

from collections.abc import Iterator

from doxtrend.pipeline.answers.blind_spots import describe_unpriced, uneven_evidence
from doxtrend.pipeline.answers.comparison import Comparison, compare
from doxtrend.pipeline.answers.selection import key_of, release_facts
from doxtrend.pipeline.answers.unpriced import find_unpriced
from doxtrend.pipeline.answers.violations import apply_rules, judge_growth
from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import Connection, Row
from doxtrend.pipeline.findings.finding import (
    BROKEN,
    BYTES_DRIFT,
    BYTES_GROWTH,
    COST_GROWTH,
    MAX_DEPTH,
    UNKNOWN,
    Cause,
    Finding,
    blaming,
    commit_in_words,
)

_MOST_RELEASES_PASSED_OVER = 5


def judge_step(connection: Connection, step: Comparison, budgets: Budgets) -> Iterator[Finding]:
    """Yields a release's findings. What its predecessor broke already is not found again."""
    is_predecessor_judged = bool(step.before["previous_release"]) and not step.settings_change
    if is_predecessor_judged:
        budgets = budgets.model_copy(update={"only_new": True})
    found = [
        _broken(one, step, has_baseline=one["rule"] != MAX_DEPTH or bool(budgets.only_new))
        for one in apply_rules(connection, step, budgets).violations
    ]
    yield from found
    growth_rules = [r for r in (BYTES_GROWTH, COST_GROWTH) if getattr(budgets, r) is not None]
    unbroken = [rule for rule in growth_rules if all(one.rule != rule for one in found)]
    if not unbroken or step.settings_change:
        return
    if step.has_uneven_evidence:
        yield from _across_uneven_evidence(connection, step, budgets, unbroken[0])
    elif BYTES_GROWTH in unbroken:
        yield from _unpriced(connection, step)


def judge_drift(
    connection: Connection, baseline: Row, release: Row, budgets: Budgets
) -> Iterator[Finding]:
    comparison = compare(connection, baseline, release)
    as_growth = Budgets(build_bytes_growth_percent=budgets.build_bytes_drift_percent)
    for one in judge_growth(connection, comparison, as_growth):
        if one["is_broken"]:
            yield _broken(one, comparison)._replace(rule=BYTES_DRIFT)


def _broken(violation: Row, comparison: Comparison, *, has_baseline: bool = True) -> Finding:
    baseline, includes = comparison.before["release"], violation["includes"]
    finding = Finding(
        violation["rule"],
        BROKEN,
        f"Since {baseline}: {violation['message']}.",
        _causes(violation, comparison),
        baseline if has_baseline else None,
    )
    if includes:
        return blaming(finding, includes[0], comparison)
    if not violation["files"]:
        return finding
    path = violation["files"][0]["path"]
    file_id = next(f["file_id"] for f in comparison.sides[1].files.values() if f["path"] == path)
    edits = [
        f", last edited in {commit_in_words(c)}" for c in comparison.steps.commits_of_file(file_id)
    ]
    return finding._replace(message=f"{finding.message} Most is due to {path}{''.join(edits[:1])}.")


def _causes(violation: Row, comparison: Comparison) -> list[Cause]:
    includes = violation["includes"]
    if "paths" in violation:
        return list(map(Cause, violation["paths"]))
    if "budget" not in violation:
        return list(map(Cause.of, includes))
    if not includes:
        return [Cause(file["path"]) for file in violation["files"][:1]] or [Cause("")]
    # The causes of growth are the costliest include, and each that would break the budget alone.
    price, whole = ("added_bytes", "build_bytes")
    if violation["rule"] == COST_GROWTH:
        price, whole = ("added_cost", "build_cost")
    allowed = comparison.before[whole] * violation["budget"] / 100
    return list(map(Cause.of, [includes[0], *(e for e in includes if (e[price] or 0) > allowed)]))


def _across_uneven_evidence(
    connection: Connection, step: Comparison, budgets: Budgets, rule: str
) -> Iterator[Finding]:
    """Judges growth against an earlier release, where the predecessor lacks some pages."""
    comparison = step
    for _ in range(_MOST_RELEASES_PASSED_OVER):
        if comparison.known_only_after and (earlier := comparison.before["previous_release"]):
            baseline = release_facts(connection, key_of(step.after)._replace(release=earlier))
            comparison = compare(connection, baseline, step.after)
    growth = judge_growth(connection, comparison, budgets)
    broken = [one for one in growth if one["is_broken"]] if comparison is not step else []
    yield from (_broken(one, comparison) for one in broken)
    if comparison.has_uneven_evidence and not broken:
        paths = {*step.known_only_before, *step.known_only_after}
        message = " ".join(uneven_evidence(comparison))
        yield Finding(rule, UNKNOWN, message, list(map(Cause, paths)), None)


def _unpriced(connection: Connection, step: Comparison) -> Iterator[Finding]:
    """Yields a finding for the added includes of unknown cost, which fail the gate too."""
    unpriced = find_unpriced(connection, *step.sides)
    if unpriced.includes:
        is_from_source = step.after["evidence"] == ["source"]
        message = " ".join(describe_unpriced(unpriced, is_from_source=is_from_source))
        causes = list(map(Cause.of, unpriced.includes))
        finding = Finding(BYTES_GROWTH, UNKNOWN, message, causes, None)
        yield blaming(finding, unpriced.includes[0], step)
