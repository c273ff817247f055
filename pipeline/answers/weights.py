"""What to say of the externals that have no weight, and when they rule out a percentage."""

from typing import TYPE_CHECKING

from doxtrend.pipeline.database.connection import Connection, Row
from doxtrend.pipeline.model.limits import MANY_UNWEIGHED
from doxtrend.pipeline.text.wording import abridged, counted

if TYPE_CHECKING:  # A list of cuts starts faster without it.
    from doxtrend.pipeline.answers.comparison import Comparison


def lacks_many_weights(facts: Row) -> bool:
    """`facts` are those of a release."""
    return bool(facts["unweighed_units"]) and (
        facts["unweighed_units"] >= MANY_UNWEIGHED * facts["units"]
    )


def whole_bytes(facts: Row) -> int | None:
    """What a saving is a share of. It is unknown while much of the build has no weight."""
    return None if lacks_many_weights(facts) else facts["build_bytes"]


def missing_weights(connection: Connection, facts: Row) -> str | None:
    """What stands at the head of each answer, while many units reach externals without a weight."""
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
