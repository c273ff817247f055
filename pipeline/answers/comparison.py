"""What differs between two releases of a project. `diff`, `check` and the report build on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from doxtrend.pipeline.answers.cost_split import (
    CostSplit,
    Side,
    load_sides,
    split_bytes,
    split_cost,
)
from doxtrend.pipeline.answers.selection import step_notes
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.languages import is_own_header
from doxtrend.pipeline.model.limits import COMMITS_NAMED_OF_A_FILE
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.text.wording import abridged

Pair = tuple[str, str]  # The old release, and the new.

_INCLUDES_AT_ONCE = 120_000  # One query compares pairs with at most this many includes in all.
_INCLUDES_LOADED = 500_000  # Releases are loaded together up to this many includes.

_CODES = ("scope_change", "commits_unknown", "settings_change")

COMMIT = ("commit", "commit_subject", "commit_url")

Ends = tuple[str, str, bool]  # These are the includer, the included and is_external.


class History:
    """What several comparisons of one project need, loaded once for all of them."""

    def __init__(
        self, connection: Connection, project: str, pairs: Sequence[tuple[str, str]]
    ) -> None:
        self._connection, self._project, self._pairs = connection, project, pairs
        names = sorted({name for pair in pairs for name in pair})
        found = rows(connection, sql_text("queries", "histories"), project=project, releases=names)
        self._lineages: dict[str, list[str]] = {row["release"]: row["history"] for row in found}
        self.differences: int = sum(row["differences"] for row in found)
        self.diagnostics = step_notes(connection, project, *_CODES)

    def between(self, old: str, new: str) -> "StepsBetween":
        before, after = set(self._lineages[old]), self._lineages[new]
        gained = [name for name in after if name not in before]
        return StepsBetween(self, gained, before.symmetric_difference(after))

    @cached_property
    def unit_commits(self) -> dict[tuple[str, str], list[Row]]:
        return self._commits("internal.unit_commits", "path", order="path")

    @cached_property
    def edit_commits(self) -> dict[tuple[str, str], list[Row]]:
        return self._commits("internal.edit_commits", "file_id", order="age")

    def _commits(self, table: str, key: str, order: str) -> dict[tuple[str, str], list[Row]]:
        steps = sorted({name for pair in self._pairs for name in self.between(*pair).gained})
        query = (
            f"select release, {key}, {', '.join(COMMIT)} from {table} where project = $project"
            f" and list_contains($steps::varchar[], release) order by {order}"
        )
        found = rows(self._connection, query, project=self._project, steps=steps)
        return grouped(((row.pop("release"), row.pop(key)), row) for row in found)


class StepsBetween(NamedTuple):
    """The releases in the history of only one of two, each compared with its predecessor.

    So a maintenance release is not between two releases of the main line.
    """

    history: History
    gained: list[str]  # Only the new release has these in its history. The newest comes first.
    every: set[str]

    def diagnostics(self, code: str) -> list[Row]:
        found = self.history.diagnostics
        return [row for row in found if row["code"] == code and row["release"] in self.every]

    def commit_of_unit(self, path: str) -> Row:
        found = (c for name in self.gained for c in self.history.unit_commits.get((name, path), ()))
        return next(found, dict.fromkeys(COMMIT))

    def commits_of_file(self, file_id: str) -> list[Row]:
        """Returns the last few commits that touched a file, the newest first."""
        edits = self.history.edit_commits
        found = [commit for name in self.gained for commit in edits.get((name, file_id), ())]
        return found[:COMMITS_NAMED_OF_A_FILE]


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
    steps: StepsBetween
    # Both releases have these files, and only one tells their includes or their size.
    known_only_before: list[str]
    known_only_after: list[str]
    settings_change: str | None  # This message says that the releases' settings differ.

    @property
    def is_lower_bound(self) -> bool:
        """Whether the size of either release is a lower bound, which gives no change."""
        is_covered = self.before["coverage"] == self.after["coverage"] == 1
        return not is_covered or self.has_uneven_evidence

    @property
    def has_uneven_evidence(self) -> bool:
        return bool(self.known_only_before or self.known_only_after)


def compare(connection: Connection, before: Row, after: Row) -> Comparison:
    pair = before["release"], after["release"]
    return dict(compare_pairs(connection, [before, after], [pair]))[pair]


def compare_pairs(
    connection: Connection, releases: Sequence[Row], pairs: Sequence[Pair]
) -> Iterator[tuple[Pair, Comparison]]:
    """Compares pairs of releases. `releases` has the facts of each release that they name."""
    project, sides = releases[0]["project"], load_sides(connection, releases)
    history = History(connection, project, pairs)
    sizes = [(facts["includes"] or 0) + facts["files"] for facts in releases]
    of_a_pair = max(sizes)
    if len(pairs) > 1 and sum(sizes) <= _INCLUDES_LOADED:  # A pair then adds only its differences.
        of_a_pair = min(of_a_pair, history.differences + 1)
    at_once = max(_INCLUDES_AT_ONCE // of_a_pair, 1)
    for start in range(0, len(pairs), at_once):
        batch = pairs[start : start + at_once]
        yield from _compared(connection, project, sides, batch, history).items()


def _compared(
    connection: Connection,
    project: str,
    sides: dict[str, Side],
    pairs: Sequence[Pair],
    history: History,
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

    def comparison(a: str, b: str) -> Comparison:
        old, new, steps = sides[a], sides[b], history.between(a, b)
        only_before, only_after = _known_only_in(old, new), _known_only_in(new, old)
        settings = [row["message"] for row in steps.diagnostics("settings_change")]
        notes = [*_notes(old.facts, new.facts, steps.diagnostics("scope_change")), *settings]
        if uneven := sorted({*only_before, *only_after}):
            notes.append(
                f"Only one of the two tells the includes or the size of {abridged(uneven)}, so"
                " the change is unknown."
            )
        return Comparison(
            old.facts,
            new.facts,
            split_cost(old, new),
            split_bytes(old, new),
            changes[a, b, "added"],
            changes[a, b, "removed"],
            cycles[a, b],
            notes,
            [row["message"] for row in steps.diagnostics("commits_unknown")],
            (old, new),
            steps,
            only_before,
            only_after,
            settings[0] if settings else None,
        )

    return {pair: comparison(*pair) for pair in pairs}


def _known_only_in(side: Side, other: Side) -> list[str]:
    counts_lines = side.facts["cost_unit"] == other.facts["cost_unit"] == "lines"
    facts = ("are_includes_known", "is_listed") if counts_lines else ("are_includes_known",)
    return sorted(
        {
            side.files[number]["path"]
            for fact in facts
            for number in other.lacking[fact]
            if number in side.files and side.files[number][fact]
        }
    )


def culprits(includes: list[Row]) -> list[Row]:
    """Leaves out each source's include of its own header, which is never to blame."""
    return [
        e for e in includes if e["is_external"] or not is_own_header(e["includer"], e["included"])
    ]


def _notes(before: Row, after: Row, scope_changes: list[Row]) -> list[str]:
    found = (facts[name] for name in ("caveat", "missing_bytes") for facts in (before, after))
    notes = list(dict.fromkeys(filter(None, found)))
    if before["evidence"] != after["evidence"]:
        notes.append(
            f"The evidence differs: {', '.join(before['evidence'])} in {before['release']},"
            f" {', '.join(after['evidence'])} in {after['release']}."
        )
    if before["cost_unit"] != after["cost_unit"]:
        notes.append("One release lacks listings, so the change in build cost counts files.")
    return notes + [f"In {row['release']}, {row['message']}" for row in scope_changes]


def include_origins(connection: Connection, facts: Row) -> dict[Ends, Row]:
    """Returns the release and commit that brought each include, unless it was always there."""
    release = {name: facts[name] for name in ("project", "release")}
    return {
        (row.pop("includer"), row.pop("included"), row.pop("is_external")): row
        for row in rows(connection, sql_text("queries", "include_origins"), **release)
    }
