"""What the command of a kind of advice is given, and its notes on incomplete advice."""

from typing import NamedTuple

from doxtrend.pipeline.answers.selection import caveat, key_of, missing_bytes
from doxtrend.pipeline.answers.weights import missing_weights
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.terminal.output import say_notes, show_head

_MOST_CAUSES = 3
_FOR_LACK_OF_CODE = ("includer_without_listing", "unknown_file_above")  # These are rules.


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
        say_notes([caveat(self.facts), missing_bytes(self.facts), *notes])
        show_head(missing_weights(self.connection, self.facts), form)


def unjudged(connection: Connection, facts: Row) -> str | None:
    """A note, where most includes have no verdict, or a diagnostic says why some have none."""
    key = ReleaseKey(facts["project"], facts["release"])
    codes = "('advice_limit', 'advice_failed', 'advice_deferred')"
    query = f"select message from diagnostics {OF_RELEASE} and code in {codes} and path is null"
    if stopped := rows(connection, f"{query} order by message", **key._asdict()):
        return " ".join(row["message"] for row in stopped)
    (found,) = rows(
        connection,
        "select count(*) as includes, count(*) filter (where verdict = 'unknown') as unknown"
        f" from include_advice {OF_RELEASE}",
        **key._asdict(),
    )
    if found["includes"] and 2 * found["unknown"] <= found["includes"]:
        return None
    query = f"from internal.unknown_verdicts {OF_RELEASE} order by includes desc, rule"
    causes = rows(connection, f"{query} limit {_MOST_CAUSES}", **key._asdict())
    sentences = [
        f"{found['unknown']:,} of the {found['includes']:,} includes of {key.release} have no"
        " verdict.",
        *(f"{one['includes']:,} have a reason such as: {one['example']}." for one in causes),
    ]
    lacks_code = not causes or any(one["rule"] in _FOR_LACK_OF_CODE for one in causes)
    if lacks_code and facts["evidence"] != ["source"]:
        sentences.append(
            "Advice needs the code of every file: use --from-source, or SOURCE_BROWSER = YES."
        )
    return " ".join(sentences)


def is_deferred(connection: Connection, key: ReleaseKey) -> bool:
    query = f"from diagnostics {OF_RELEASE} and code = 'advice_deferred'"
    return bool(rows(connection, query, **key._asdict()))
