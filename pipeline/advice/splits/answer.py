"""The headers to split, the best first."""

from collections.abc import Callable

from doxtrend.pipeline.advice.question import Remedy, Summary, short_name
from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.text.wording import abridged, counted

COLUMNS = ("rank", "path", "included", "is_external", "moves", "symbols", "units_kept", "net_bytes")

_MOST_NAMED = 8


def best_splits(connection: Connection, key: ReleaseKey, limit: int) -> list[Row]:
    query = f"select {', '.join(COLUMNS)} from split_advice {OF_RELEASE} order by rank limit $most"
    return rows(connection, query, **key._asdict(), most=limit)


def how_to_split(split: Row, quote: Callable[[str], str] = str) -> str:
    symbols = (
        abridged(list(map(quote, split["symbols"])), _MOST_NAMED) or "its operators or members"
    )
    if split["moves"] == "bodies":
        return f"move the function bodies that use it, in {symbols}, to a source"
    return f"move {symbols} to a new header, for {counted(split['units_kept'], 'unit')}"


def summary(connection: Connection, facts: Row, limit: int) -> Summary:
    splits, remedies = best_splits(connection, key_of(facts), limit), []
    if splits:
        action = f"Split {file_name(splits[0]['path'])}, to free it of {short_name(splits[0])}"
        remedies.append(Remedy("splits", action, splits[0]["net_bytes"], whole_bytes(facts)))
    return Summary(remedies, {"splits": [one | {"how": how_to_split(one)} for one in splits]})
