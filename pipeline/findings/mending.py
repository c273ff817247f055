"""Finding the first later release that no longer has the cause of a finding."""

from doxtrend.pipeline.config.settings import Budgets
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.findings.finding import BROKEN, COST_GROWTH, MAX_DEPTH, NEW_CYCLE, UNKNOWN

Growths = dict[tuple[str, str], Row]  # Each pair of releases has its `old` and its `new` size.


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
    """Growth is mended once the build is within the budget of its baseline again.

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
