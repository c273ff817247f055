"""What the commands and the report ask of each kind of advice, and notes on its gaps."""

from typing import Any, NamedTuple

from doxtrend.pipeline.advice.kinds import KINDS, part_of
from doxtrend.pipeline.answers.selection import key_of, note_on
from doxtrend.pipeline.answers.weights import missing_weights
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.terminal.output import say_notes, show_head


class Remedy(NamedTuple):
    command: str  # This command of doxtrend has the details.
    action: str
    saved_bytes: int
    build_bytes: int | None  # The saving is a share of these, if they are known.


class Summary(NamedTuple):
    """What the function `summary` in the answer.py of a kind returns."""

    remedies: list[Remedy]  # A kind has one at most.
    for_the_report: dict[str, Any]


class Question(NamedTuple):
    """The release that the user asks about."""

    home: Home
    connection: Connection
    facts: Row

    @property
    def key(self) -> ReleaseKey:
        return key_of(self.facts)

    def show_caveats(self, form: str, *notes: str | None) -> None:
        """Says what the reader of any advice must know first, and then these notes."""
        say_notes([self.facts["caveat"], self.facts["missing_bytes"], *notes])
        show_head(missing_weights(self.connection, self.facts), form)


def unjudged(connection: Connection, facts: Row) -> str | None:
    """Returns a note if a diagnostic says why includes have no verdict, or if most have none."""
    return note_on(connection, facts, "unjudged")


def is_deferred(connection: Connection, key: ReleaseKey) -> bool:
    query = f"from diagnostics {OF_RELEASE} and code = 'advice_deferred'"
    return bool(rows(connection, query, **key._asdict()))


def best_advice(connection: Connection, facts: Row, limit: int) -> Summary:
    """Returns each kind's best remedy for a release, the largest saving first.

    `limit` bounds each list.
    """
    parts: list[Summary] = [part_of(k, "answer").summary(connection, facts, limit) for k in KINDS]
    remedies = (remedy for part in parts for remedy in part.remedies)
    return Summary(
        sorted(remedies, key=lambda remedy: -remedy.saved_bytes),
        {name: value for part in parts for name, value in part.for_the_report.items()},
    )


def short_name(include: Row) -> str:
    return f"<{include['included']}>" if include["is_external"] else file_name(include["included"])
