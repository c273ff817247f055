"""What differs between two releases of a project: the ground of `diff`, `check` and the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from doxtrend.pipeline.answers.cost_split import (
    CostSplit,
    Side,
    load_sides,
    split_bytes,
    split_cost,
)
from doxtrend.pipeline.answers.selection import caveat, missing_bytes, step_notes
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.languages import is_own_header

Pair = tuple[str, str]  # The old release, and the new.

_INCLUDES_AT_ONCE = 100_000  # Summed over the pairs of one query, which bounds its memory.


@dataclass
class Comparison:
    before: Row
    after: Row
    cost: CostSplit | None
    bytes: CostSplit | None
    added: list[Row]  # Includes of files and of externals, the costliest first.
    removed: list[Row]
    new_cycles: list[Row]
    notes: list[str]
    commit_notes: list[str]  # These say why the commits of a step are unknown.
    sides: tuple[Side, Side]
    unit_commits: dict[str, Row]  # Each unit that came between the two has its commit here.


def compare(connection: Connection, before: Row, after: Row) -> Comparison:
    pair = before["release"], after["release"]
    return dict(compare_pairs(connection, [before, after], [pair]))[pair]


def compare_pairs(
    connection: Connection, releases: Sequence[Row], pairs: Sequence[Pair]
) -> Iterator[tuple[Pair, Comparison]]:
    """`releases` are the facts of all that the pairs name."""
    project, sides = releases[0]["project"], load_sides(connection, releases)
    findings = step_notes(connection, project, "scope_change", "commits_unknown")
    largest = max((facts["includes"] or 0) + facts["files"] for facts in releases)
    at_once = max(_INCLUDES_AT_ONCE // largest, 1)
    for start in range(0, len(pairs), at_once):
        batch = pairs[start : start + at_once]
        yield from _compared(connection, project, sides, batch, findings).items()


def _compared(
    connection: Connection,
    project: str,
    sides: dict[str, Side],
    pairs: Sequence[Pair],
    findings: list[Row],
) -> dict[Pair, Comparison]:
    asked = {"project": project, "olds": [a for a, _ in pairs], "news": [b for _, b in pairs]}
    changes: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in rows(connection, sql_text("queries", "changes"), **asked):
        changes[row.pop("old_release"), row.pop("new_release"), row.pop("change")].append(row)
    cycles: dict[Pair, list[Row]] = defaultdict(list)
    has_cycles = any(sides[new].facts["cycles"] for _, new in pairs)
    for row in rows(connection, sql_text("queries", "new_cycles"), **asked) if has_cycles else ():
        pair = row["old_release"], row["new_release"]
        closing = [
            edge
            for edge in changes[(*pair, "added")]
            if [edge["includer"], edge["included"]] in row["added_includes"]
        ]
        cycles[pair].append({"files": row["paths"], "added_includes": closing})

    unit_commits: dict[Pair, dict[str, Row]] = defaultdict(dict)
    for row in rows(connection, sql_text("queries", "unit_commits"), **asked):
        unit_commits[row.pop("old_release"), row.pop("new_release")][row["path"]] = row

    def between(old: str, new: str, code: str) -> list[Row]:
        low, high = sorted(sides[name].facts["ordinal"] for name in (old, new))
        return [row for row in findings if row["code"] == code and low < row["ordinal"] <= high]

    return {
        (a, b): Comparison(
            sides[a].facts,
            sides[b].facts,
            split_cost(sides[a], sides[b]),
            split_bytes(sides[a], sides[b]),
            changes[a, b, "added"],
            changes[a, b, "removed"],
            cycles[a, b],
            _notes(sides[a].facts, sides[b].facts, between(a, b, "scope_change")),
            [row["message"] for row in between(a, b, "commits_unknown")],
            (sides[a], sides[b]),
            unit_commits[a, b],
        )
        for a, b in pairs
    }


def culprits(includes: list[Row]) -> list[Row]:
    """A source must include its own header, so that is never to blame."""
    return [
        e for e in includes if e["is_external"] or not is_own_header(e["includer"], e["included"])
    ]


def _notes(before: Row, after: Row, scope_changes: list[Row]) -> list[str]:
    both = (before, after)
    notes = list(dict.fromkeys(filter(None, [*map(caveat, both), *map(missing_bytes, both)])))
    if before["evidence"] != after["evidence"]:
        notes.append(
            f"The evidence differs: {', '.join(before['evidence'])} in {before['release']},"
            f" {', '.join(after['evidence'])} in {after['release']}."
        )
    if before["cost_unit"] != after["cost_unit"]:
        notes.append("One release lacks listings, so the change in build cost counts files.")
    return notes + [f"In {row['release']}, {row['message']}" for row in scope_changes]
