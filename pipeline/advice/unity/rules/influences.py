"""From what one file does to another, to the sources that must therefore stay apart."""

import re
from collections.abc import Iterable, Iterator

from doxtrend.pipeline.advice.ordering.influence import Cause, Influence
from doxtrend.pipeline.advice.unity.knowledge import Knowledge
from doxtrend.pipeline.advice.unity.rules.rule import Company, Conflict
from doxtrend.pipeline.cpp.names import Kind

# Other macros for the system's headers change what their names mean, some only with optimisation.
_ONLY_ADDS_NAMES = re.compile(r"_USE_MATH_DEFINES|_(?:CRT|SCL|SILENCE)_\w+")


def conflicts_of(
    known: Knowledge, company: Company, influences: Iterable[Influence]
) -> Iterator[Conflict]:
    """The sources that would put an influence in force, against those that now do without it."""
    readings = company.readings
    for one in influences:
        if not (givers := readings.readers_of_any(span.start.node for span in one.spans)):
            continue
        concerned = readings.readers_of_any(place.node for place in one.places)
        if one.only_with:
            concerned &= readings.readers_of_any(one.only_with)
        if one.is_at_instantiation:
            imposing, lacking = givers, concerned & ~givers
        else:
            in_force = readings.in_force(one.spans, one.places) if givers & concerned else 0
            lacking = concerned & ~in_force
            imposing = readings.readers_of_any(s.start.node for s in one.spans if not s.end)
            if all(known.is_read_once(place.node) for place in one.places):
                if in_force and _is_of_a_type(known, one):
                    continue  # Some source reads them in this order, and a header has one meaning.
                # Whichever source comes first reads that file, and in its own way.
                imposing = (imposing & ~concerned) | in_force
        if imposing and lacking:
            giver = next(s.start.node for s in one.spans if readings.readers(s.start.node))
            taker = next(p.node for p in one.places if readings.readers(p.node))
            reason = one.explained(*map(known.facts.shown, (giver, taker)))
            yield Conflict(imposing, lacking, reason, _is_a_doubt(known, one, giver, taker))


def _is_a_doubt(known: Knowledge, influence: Influence, giver: int, taker: int) -> bool:
    cause, name, is_source = influence.cause, influence.name, known.facts.traits.is_source
    if cause == Cause.PRAGMA:  # The proof does not see all that one changes.
        return False
    if name in known.features and not _ONLY_ADDS_NAMES.fullmatch(name):
        return False
    if not is_source(giver) or taker >= known.codebase.files:
        return True
    if cause == Cause.DECLARATION:
        return not is_source(taker) or known.have_one_alias(name, giver, taker)
    return name in known.switches


def _is_of_a_type(known: Knowledge, influence: Influence) -> bool:
    """Only an overload can let a header compile in two meanings."""
    kinds = known.codebase.declarations.every_name.get(influence.name, ())
    return influence.cause == Cause.DECLARATION and bool(kinds) and Kind.FUNCTION not in kinds
