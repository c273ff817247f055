"""What the files of a library do to a program, though no code names anything in them."""

from doxtrend.pipeline.advice.libraries.library import Library
from doxtrend.pipeline.cpp.names import Effect, Kind, Names, Use

# The scanner blames these for a statement that makes no object: Qt's tag of its version, and an
# explicit instantiation.
_NO_OBJECTS = {"asm", "template"}


def effects_of(library: Library) -> dict[int, str]:
    """For each file that has an effect, a clause that tells it."""
    active = set[str]().union(*(names.active_classes for names in library.names.values()))
    inlined = set[str]().union(*(names.inlined for names in library.names.values()))
    found = (
        (file, _effect(names, library.shown(file), active, inlined))
        for file, names in library.names.items()
    )
    return {file: clause for file, clause in found if clause}


def _effect(names: Names, shown: str, active_classes: set[str], inlined: set[str]) -> str | None:
    if emitted := names.emitted - inlined:
        return f"{shown} defines {min(emitted)}, which other files may link to"
    # A reference to a category of errors only makes that category exist a little earlier.
    categories = {
        one.name
        for one in names.declarations
        if one.kind == Kind.VALUE and any("error_category" in n for n in one.mentioned)
    }
    is_active = not active_classes.isdisjoint(names.of(Use.OBJECT_TYPE))
    for effect, name in sorted(names.effects):
        is_idle = effect == Effect.OBJECT and not is_active
        if not is_idle and effect != Effect.MACRO_CALL and name not in _NO_OBJECTS | categories:
            return effect.explained(name, shown)
    return None
