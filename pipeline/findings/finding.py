"""A finding, its causes, and its words."""

from typing import NamedTuple

from doxtrend.pipeline.answers.comparison import Comparison
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.terminal.output import size
from doxtrend.pipeline.terminal.sections import spelled
from doxtrend.pipeline.text.wording import counted

BROKEN, UNKNOWN = "broken", "unknown"
NEW_CYCLE, MAX_DEPTH = "new_cycle", "max_depth"
BYTES_GROWTH, COST_GROWTH = "build_bytes_growth_percent", "build_cost_growth_percent"
BYTES_DRIFT = "build_bytes_drift_percent"

_SHORT_ID = 10


class Cause(NamedTuple):
    """A file, or an include in that file."""

    path: str
    included: str | None = None
    is_external: bool | None = None

    @classmethod
    def of(cls, include: Row) -> "Cause":
        return cls(include["includer"], include["included"], include["is_external"])


class Finding(NamedTuple):
    rule: str
    verdict: str
    message: str
    causes: list[Cause]
    baseline: str | None  # The baseline is None where the rule needs none.
    blamed: Row | None = None  # This include is most to blame.

    def id_in(self, project: str, release: str) -> str:
        """The id leaves out the figures, which each commit to an open period changes."""
        causes = sorted(set(self.causes), key=str)
        return digest(project, release, self.rule, self.verdict, causes)[:_SHORT_ID]


def blaming(finding: Finding, include: Row, comparison: Comparison) -> Finding:
    """Adds the include to the finding's message, with its cost and its commit."""
    added = next((e for e in comparison.added if Cause.of(e) == Cause.of(include)), {})
    place = f"{include['includer']}:{include['line']}" if include["line"] else include["includer"]
    if added.get("is_written", True):
        message = f"{finding.message} {place} includes {spelled(include)}"
    else:
        message = f"{finding.message} The #if at {place} now takes {spelled(include)}"
    if include.get("added_bytes"):
        message += f", which costs the build {size(include['added_bytes'])}"
    elif include.get("added_cost") and not include["is_external"]:
        unit = comparison.after["cost_unit"].removesuffix("s")
        message += f", which costs the build {counted(include['added_cost'], unit)}"
    if added.get("commit"):
        message += f", since {commit_in_words(added)}"
    return finding._replace(message=f"{message}.", blamed=include | {"commit": added.get("commit")})


def commit_in_words(commit: Row) -> str:
    return f"commit {commit['commit'][:_SHORT_ID]} ({commit['commit_subject']})"
