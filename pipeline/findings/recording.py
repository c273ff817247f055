"""Bringing `budget_findings` up to date: recording new findings, and closing mended ones."""

from collections.abc import Iterator
from datetime import timedelta

from doxtrend.pipeline.answers.comparison import compare_pairs
from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.findings.finding import (
    BROKEN,
    BYTES_DRIFT,
    COST_GROWTH,
    MAX_DEPTH,
    NEW_CYCLE,
    UNKNOWN,
    Finding,
)
from doxtrend.pipeline.findings.judging import judge_drift, judge_step
from doxtrend.pipeline.store.selection import SelectedProject

_PAIRS_AT_ONCE = 40  # This bounds the memory of their graphs.

Growths = dict[tuple[str, str], Row]  # Each pair of releases has its `old` and its `new` size.


def update_findings(connection: Connection, selected: SelectedProject, first: int) -> None:
    """Judges the releases after the ordinal `first`, and updates the earlier findings."""
    project, settings = selected.name, selected.settings
    recorder = _Recorder(connection, project, first, settings.budgets)
    recorder.follow_earlier_findings()
    recorder.judge_steps()
    if settings.budgets.build_bytes_drift_percent is not None:
        recorder.judge_drifts(settings.budgets.build_bytes_drift_percent)
    older = [[rule, name] for rule, names in selected.older_than_rules.items() for name in names]
    accepted = [one.finding for one in settings.accepted]
    asked = {"project": project, "accepted": accepted, "older": older}
    connection.execute(sql_text("findings", "open"), asked)


class _Recorder:
    def __init__(self, connection: Connection, project: str, first: int, budgets: Budgets) -> None:
        self._connection, self._project, self._first = connection, project, first
        self._budgets = budgets
        releases = rows(connection, sql_text("findings", "releases"), project=project)
        self._facts = {row["release"]: row for row in releases}
        self._new = [row for row in self._facts.values() if row["ordinal"] > first]

    def follow_earlier_findings(self) -> None:
        judged, query = list(self._facts)[: self._first], sql_text("findings", "unmended")
        for finding in rows(self._connection, query, project=self._project, judged=judged):
            self._close(finding)

    def judge_steps(self) -> None:
        pairs = [
            (new["previous_release"], new["release"])
            for new in self._new
            if new["previous_release"]
            and (new["has_cycle_or_violation"] or self._budgets != Budgets())
        ]
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = pairs[start : start + _PAIRS_AT_ONCE]
            named = [self._facts[name] for pair in some for name in pair]
            for (_, release), step in compare_pairs(self._connection, named, some):
                self._record(release, judge_step(self._connection, step, self._budgets))

    def judge_drifts(self, budget: float) -> None:
        """Judges drift in order, since a finding moves the baseline of later releases."""
        for release in self._new:
            if baseline := self._baseline_for_drift(release):
                pair = baseline["release"], release["release"]
                growth = growths(self._connection, self._project, [pair]).get(pair)
                if growth and excess(growth, budget) > 0:  # Only this is worth a comparison.
                    found = judge_drift(self._connection, baseline, release, self._budgets)
                    self._record(release["release"], found)

    def _baseline_for_drift(self, release: Row) -> Row | None:
        """The last release that is `drift_days` older, or else the oldest.

        The search stops at a change of settings, and at a drift that is not mended, so that the
        same growth is not found again each day.
        """
        query = "select release, closed_in from budget_findings where project = ? and rule = ?"
        drifts = self._connection.execute(query, [self._project, BYTES_DRIFT]).fetchall()
        unmended = {
            name
            for name, closed in drifts
            if not closed or self._facts[closed]["ordinal"] > release["ordinal"]
        }
        now, baseline = release["released_at"], release
        while baseline["previous_release"] and not baseline["has_other_settings"]:
            baseline = self._facts[baseline["previous_release"]]
            then = baseline["released_at"]
            is_old = (
                now and then and now.date() - then.date() >= timedelta(self._budgets.drift_days)
            )
            if is_old or baseline["release"] in unmended:
                break
        return None if baseline is release else baseline

    def _record(self, release: str, findings: Iterator[Finding]) -> None:
        by_id = {finding.id_in(self._project, release): finding for finding in findings}
        for finding_id, finding in by_id.items():
            blamed = finding.blamed or {}
            row: Row = {"project": self._project, "release": release, "finding_id": finding_id}
            causes = [[*row.values(), finding.baseline, *cause] for cause in set(finding.causes)]
            row |= {"rule": finding.rule, "verdict": finding.verdict, "message": finding.message}
            row |= {name: blamed.get(name) for name in ("includer", "included", "commit")}
            names = ", ".join(f'${name} as "{name}"' for name in row)
            self._connection.execute(f"insert into budget_findings by name select {names}", row)
            statement = "insert into internal.finding_causes values (?, ?, ?, ?, ?, ?, ?)"
            self._connection.executemany(statement, causes)
            self._close(row | {"baseline": finding.baseline})

    def _close(self, finding: Row) -> None:
        release = mended_in(self._connection, finding, self._first, self._budgets)
        statement = "update budget_findings set closed_in = ? where finding_id = ?"
        self._connection.execute(statement, [release, finding["finding_id"]])


def mended_in(connection: Connection, finding: Row, first: int, budgets: Budgets) -> str | None:
    """Returns the first release after the ordinal `first` that fixes the finding, if any."""
    asked = {"project": finding["project"], "finding": finding["finding_id"]}
    later = rows(connection, sql_text("findings", "later_releases"), **asked, first=first)
    if not later:
        return None
    asked["releases"] = [row["release"] for row in later]
    rule = finding["rule"]
    if finding["verdict"] == BROKEN and rule.endswith("_percent"):
        unmended = _still_grown(connection, finding, later, asked, getattr(budgets, rule))
    elif rule == NEW_CYCLE:
        unmended = rows(connection, sql_text("findings", "still_in_a_cycle"), **asked)
    elif rule == MAX_DEPTH:
        query = sql_text("findings", "still_too_deep")
        unmended = rows(connection, query, **asked, budget=budgets.max_depth)
    else:
        includes = rows(connection, sql_text("findings", "remaining_includes"), **asked)
        if finding["verdict"] == UNKNOWN:
            unmended = [one for one in includes if one["state"] != "skipped"]
        else:
            unmended = [one for one in includes if rule in one["broken_rules"]]
    having = {row["release"] for row in unmended}
    return next((row["release"] for row in later if row["release"] not in having), None)


def growths(
    connection: Connection, project: str, pairs: list[tuple[str, str]], *, in_bytes: bool = True
) -> Growths:
    """Returns the sizes of each pair of releases, unless they are not comparable."""
    found = rows(
        connection,
        sql_text("findings", "growths"),
        project=project,
        olds=[old for old, _ in pairs],
        news=[new for _, new in pairs],
        in_bytes=in_bytes,
    )
    return {(row["old_release"], row["new_release"]): row for row in found}


def excess(growth: Row, budget: float) -> float:
    """How far the new size is past the budget."""
    return float(growth["new"] - growth["old"] * (1 + budget / 100))


def _still_grown(
    connection: Connection, finding: Row, later: list[Row], asked: Row, budget: float
) -> list[Row]:
    """Returns the later releases whose build is still past the budget of the baseline.

    Other work goes on meanwhile, and may add more than the budget. So it is mended too where a
    release lacks the cause, and its own step takes back what was past the budget.
    """
    baseline, own = finding["baseline"], finding["release"]
    pairs = {(baseline, name) for name in (own, *asked["releases"])}
    pairs |= {(row["previous_release"], row["release"]) for row in later if row["previous_release"]}
    in_bytes = finding["rule"] != COST_GROWTH
    sizes = growths(connection, finding["project"], sorted(pairs), in_bytes=in_bytes)
    includes = rows(connection, sql_text("findings", "remaining_includes"), **asked)
    with_cause = {one["release"] for one in includes if one["state"] == "taken"}
    with_cause |= {
        f["release"] for f in rows(connection, sql_text("findings", "still_larger"), **asked)
    }

    def is_mended(release: str, previous: str) -> bool:
        since, step = sizes.get((baseline, release)), sizes.get((previous, release))
        if since and excess(since, budget) <= 0:
            return True
        if not step or release in with_cause or (baseline, own) not in sizes:
            return False
        return bool(step["old"] - step["new"] >= excess(sizes[baseline, own], budget))

    return [row for row in later if not is_mended(row["release"], row["previous_release"])]
