"""Notes on a build's bytes: externals of unknown size, and sources that are compiled twice."""

from typing import TYPE_CHECKING

from doxtrend.pipeline.answers.selection import note_on
from doxtrend.pipeline.database.connection import Connection, Row
from doxtrend.pipeline.model.limits import MANY_UNWEIGHED

if TYPE_CHECKING:  # A list of cuts starts faster without it.
    from doxtrend.pipeline.answers.comparison import Comparison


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
    return note_on(connection, facts, "unweighed_externals", are_many=True)


def missing_weights_of_either(connection: Connection, comparison: "Comparison") -> str | None:
    found = (missing_weights(connection, facts) for facts in (comparison.after, comparison.before))
    return next(filter(None, found), None)


def unweighed_externals(connection: Connection, facts: Row) -> str | None:
    """Returns a note for a release where few units reach them. `missing_weights` has the rest."""
    if lacks_many_weights(facts):
        return None
    return note_on(connection, facts, "unweighed_externals", are_many=False)


def repeated_compilations(connection: Connection, facts: Row) -> str | None:
    return note_on(connection, facts, "repeated_compilations", whole=whole_bytes(facts))
