"""Notes on a build's bytes: externals of unknown size, and sources that are compiled twice."""

from typing import TYPE_CHECKING

from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.model.limits import MANY_UNWEIGHED
from doxtrend.pipeline.text.wording import abridged, counted, percentage

if TYPE_CHECKING:  # A list of cuts starts faster without it.
    from doxtrend.pipeline.answers.comparison import Comparison


_WORTH_NAMING = 0.05  # Repeats are named once they waste this share of the build.


def lacks_many_weights(facts: Row) -> bool:
    """Tells whether many units of a release include externals of unknown size."""
    return bool(facts["unweighed_units"]) and (
        facts["unweighed_units"] >= MANY_UNWEIGHED * facts["units"]
    )


def whole_bytes(facts: Row) -> int | None:
    """What a saving is a share of. It is unknown while much of the build has no weight."""
    return None if lacks_many_weights(facts) else facts["build_bytes"]


def missing_weights(connection: Connection, facts: Row) -> str | None:
    """Returns the note that heads each answer if many units include externals of unknown size."""
    if not lacks_many_weights(facts):
        return None
    return (
        f"{facts['unweighed_units']:,} of the {counted(facts['units'], 'unit')} of"
        f" {facts['release']} include external headers of unknown size"
        f" ({abridged(_unweighed(connection, facts))}), which the bytes leave out. {_remedy(facts)}"
    )


def missing_weights_of_either(connection: Connection, comparison: "Comparison") -> str | None:
    found = (missing_weights(connection, facts) for facts in (comparison.after, comparison.before))
    return next(filter(None, found), None)


def unweighed_externals(connection: Connection, facts: Row) -> str | None:
    """Returns a note for a release where few units reach them. `missing_weights` has the rest."""
    if lacks_many_weights(facts) or not (names := _unweighed(connection, facts)):
        return None
    return (
        f"Bytes leave out {counted(len(names), 'external header')} of unknown size"
        f" ({abridged(names)}). {_remedy(facts)}"
    )


def _remedy(facts: Row) -> str:
    if facts["evidence"] == ["source"]:
        return "To measure them, build and give --compile-commands, or run `doxtrend calibrate`."
    return "`doxtrend calibrate` measures those that are installed."


def _unweighed(connection: Connection, facts: Row) -> list[str]:
    found = connection.execute(
        "select name from external_headers where project = ? and release = ? and bytes is null"
        " order by units desc nulls last, name",
        [facts["project"], facts["release"]],
    )
    return [name for (name,) in found.fetchall()]


def repeated_compilations(connection: Connection, facts: Row) -> str | None:
    query = f"from repeated_compilations {OF_RELEASE} order by wasted_bytes desc, path"
    found = rows(connection, query, project=facts["project"], release=facts["release"])
    wasted = sum(row["wasted_bytes"] for row in found)
    if not wasted or wasted < _WORTH_NAMING * (facts["build_bytes"] or 0):
        return None
    whole = whole_bytes(facts)
    amount = f"{percentage(wasted / whole)} of the build" if whole else f"{wasted:,} bytes"
    targets = sorted({target for row in found for target in row["targets"]})
    same = sum(bool(row["is_same_code"]) for row in found)
    return (
        f"Several targets ({abridged(targets)}) compile the same {counted(len(found), 'source')}"
        f" ({abridged([row['path'] for row in found], 2)}), which wastes {amount}. Of these,"
        f" {same:,} could be compiled once as they are, as in a CMake OBJECT library. The table"
        " `repeated_compilations` lists them."
    )
