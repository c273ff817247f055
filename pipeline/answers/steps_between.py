"""The steps that lead from one release to another, with their commits and diagnostics.

A step is a release, compared with its predecessor. The steps between two releases are those in the
history of only one of them, so a maintenance release is not between two releases of the main line.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from doxtrend.pipeline.answers.selection import step_notes
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.limits import COMMITS_NAMED_OF_A_FILE

_CODES = ("scope_change", "commits_unknown", "settings_change")
_LINEAGES = """
select release, list(ancestor order by steps) as history
from internal.lineage($project, $releases::varchar[]) group by all
"""

COMMIT = ("commit", "commit_subject", "commit_url")

Ends = tuple[str, str, bool]  # These are the includer, the included and is_external.


class History:
    """What several comparisons of one project need, loaded once for all of them."""

    def __init__(
        self, connection: Connection, project: str, pairs: Sequence[tuple[str, str]]
    ) -> None:
        self._connection, self._project, self._pairs = connection, project, pairs
        names = sorted({name for pair in pairs for name in pair})
        found = rows(connection, _LINEAGES, project=project, releases=names)
        self._lineages: dict[str, list[str]] = {row["release"]: row["history"] for row in found}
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
        found = defaultdict(list)
        for row in rows(self._connection, query, project=self._project, steps=steps):
            found[row.pop("release"), row.pop(key)].append(row)
        return found


class StepsBetween(NamedTuple):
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


def include_origins(connection: Connection, facts: Row) -> dict[Ends, Row]:
    """Returns the release and commit that brought each include, unless it was always there."""
    release = {name: facts[name] for name in ("project", "release")}
    return {
        (row.pop("includer"), row.pop("included"), row.pop("is_external")): row
        for row in rows(connection, sql_text("queries", "include_origins"), **release)
    }
