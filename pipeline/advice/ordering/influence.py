"""What an influence is: a way in which the order of two files decides what one of them means."""

from enum import Enum
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.advice.ordering.layout import Layout, Place
from doxtrend.pipeline.advice.ordering.order import Stretch


class Cause(Enum):
    """Each value is a clause about the file that has the cause, and the one that depends on it."""

    DEFINE = "{giver} defines {name}, which bears on {taker}"
    UNDEF = "{giver} undefines {name}, which bears on {taker}"
    PRAGMA = "{giver} has #pragma {name}, which bears on {taker}"
    BLOCK = "{giver} includes {taker} inside {name}"
    DECLARATION = "{giver} declares {name}, which may change what {taker} means by it"
    START_UP = "{giver} and {taker} may run code at start-up, whose order matters"


class Influence(NamedTuple):
    """The code at the first of the places depends on whether one of the spans is in force."""

    spans: tuple[Stretch, ...]
    places: tuple[Place, ...]
    cause: Cause
    name: str
    # A template looks a name up when it is used, so anywhere in the unit is early enough.
    is_at_instantiation: bool = False
    only_with: tuple[int, ...] = ()  # Where it has any, a unit must read one of these nodes too.

    def explained(self, giver: str, taker: str) -> str:
        return self.cause.value.format(giver=giver, name=self.name, taker=taker)


class Broadcast(NamedTuple):
    """A span that bears on all the code of many nodes, whatever names they have."""

    span: Stretch
    audience: BitMap
    cause: Cause
    name: str


def places_of_code(codebase: Codebase, layout: Layout, node: int) -> list[Place]:
    """Code stands below the includes of a file, and in some files above one too."""
    names = codebase.names.get(node)
    late = layout.positions_of(node, names.late_includes) if names else []
    return [layout.end(node), *(layout.place(node, above) for above in late[:1])]
