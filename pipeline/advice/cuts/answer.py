"""The includes to cut, the best first."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.question import Remedy, Summary, short_name
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows, sql_text
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import UsageError

_EVERY_RANK = 2**62
_MOST_EDITS = 30


def best_cuts(connection: Connection, key: ReleaseKey, limit: int) -> list[Row]:
    query = Path(__file__).with_name("best_cuts.sql").read_text(encoding="utf-8")
    return rows(connection, query, **key._asdict(), most=limit)


def summary(connection: Connection, facts: Row, limit: int) -> Summary:
    key = key_of(facts)
    cuts = best_cuts(connection, key, limit)
    remedies = []
    if cuts:
        action = f"Cut {short_name(cuts[0])} from {file_name(cuts[0]['includer'])}"
        remedies.append(Remedy("cuts", action, cuts[0]["net_bytes"], whole_bytes(facts)))
    query = f"select count(rank) as cut_count from include_advice {OF_RELEASE}"
    (count,) = rows(connection, query, **key._asdict())
    return Summary(remedies, {"cuts": list(map(_in_the_report, cuts)), **count})


def _in_the_report(cut: Row) -> Row:
    """Rewords a cut for the report, which does not show the verdict."""
    reason = f"It {cut['reason'].removeprefix(cut['verdict'] + ': ')}."
    edits = cut["edits"]
    return cut | {"reason": reason, "edits": edits[:_MOST_EDITS], "edit_count": len(edits)}


class Choice(NamedTuple):
    """Which cuts the user wants."""

    ranks: Sequence[range]  # An empty list stands for every rank.
    fewest_bytes: int
    is_private: bool

    def takes(self, cut: Row) -> bool:
        is_named = not self.ranks or any(cut["rank"] in span for span in self.ranks)
        return is_named and not (self.is_private and cut["is_public"])


def chosen_cuts(connection: Connection, key: ReleaseKey, choice: Choice) -> list[Row]:
    every = best_cuts(connection, key, _EVERY_RANK)
    if missing := [span.start for span in choice.ranks if span.start > len(every)]:
        raise UsageError(f"There is no cut of rank {missing[0]}. The release has {len(every)}.")
    return [cut for cut in every if choice.takes(cut) and cut["net_bytes"] >= choice.fewest_bytes]


def followers(connection: Connection, key: ReleaseKey, choice: Choice) -> list[Row]:
    """The cuts that save nothing alone, and may save something once other routes are gone."""
    found = rows(connection, sql_text("queries", "cuts_without_saving"), **key._asdict())
    return [] if choice.ranks else list(filter(choice.takes, found))
