"""The names of a file as the JSON that the store holds. Only this module knows its short forms."""

import json
from collections.abc import Container
from functools import lru_cache
from sys import intern
from typing import Any

from doxtrend.pipeline.cpp.names import (
    USING,
    Action,
    Declaration,
    Effect,
    Event,
    Kind,
    Names,
    Part,
    Reference,
    Use,
)

_SETS = (
    *("pasted", "linked", "late_includes", "emitted", "inlined", "active_classes"),
    *("inert_macros", "context_macros", "pinning_macros", "internal", "own_state"),
)
_ACTIONS = {action.value: action for action in Action}
_KINDS = {kind.value: kind for kind in Kind}


def names_to_json(names: Names) -> str:
    values: dict[str, Any] = {"declarations": list(map(_row, names.declarations))}
    values |= {use.value: sorted(names.of(use)) for use in Use}
    values |= {name: sorted(getattr(names, name)) for name in _SETS}
    values |= {
        "effects": sorted(names.effects),
        "pastes": sorted(names.pastes),
        "events": names.events,
        "parts": names.parts,
        "is_guarded": names.is_guarded,
    }
    kept = {name: value for name, value in values.items() if value}
    if not names.is_understood:
        kept["is_understood"] = False
    return json.dumps(kept, separators=(",", ":"))


def names_from_json(text: str, members: Container[str] | None = None) -> Names:
    """Loads names. With `members`, a class has only those, its aliases and its constructors."""
    values = json.loads(text)
    rows = values.get("declarations", ())
    if members is not None:
        rows = (
            row
            for row in rows
            if row[1] != Kind.MEMBER or row[0] in members or row[0] == row[2] or row[0][-1] == "="
        )
    events = values.get("events", ())
    names = Names(
        [_declaration(*row) for row in rows],
        parts=list(map(Part._make, values.get("parts", ()))),
        pastes={(macro, pieces) for macro, pieces in values.get("pastes", ())},
        events=[Event(line, _ACTIONS[how], what) for line, how, what in events if how in _ACTIONS],
        is_guarded=values.get("is_guarded", False),
        is_understood=values.get("is_understood", True),
    )
    names.references.update({use: set(map(intern, values.get(use.value, ()))) for use in Use})
    for name in _SETS:
        setattr(names, name, set(values.get(name, ())))
    names.effects = {(Effect(effect), name) for effect, name in values.get("effects", ())}
    # An earlier doxtrend stored only the objects, and under this key.
    names.effects |= {(Effect.OBJECT, name) for name in values.get("starts", ())}
    return names


def _row(declared: Declaration) -> tuple[object, ...]:
    """Returns a declaration in its stored form, in which `Id=` is a member alias."""
    name, kind, scope, references, head = declared
    if kind == Kind.MEMBER_ALIAS:
        name, kind = f"{name}=", Kind.MEMBER
    elif kind == Kind.USING_DIRECTIVE:
        kind = Kind.VALUE
    return name, kind, scope, sorted(map(_spelled, references)), head


def _declaration(
    name: str, kind: str, scope: str, spelled: list[str], head: str | None
) -> Declaration:
    if name.endswith("="):
        name, kind = name[:-1], Kind.MEMBER_ALIAS
    elif name.startswith(USING):
        kind = Kind.USING_DIRECTIVE
    return Declaration(
        intern(name), _KINDS[kind], intern(scope), tuple(map(_reference, spelled)), head
    )


@lru_cache(maxsize=2**16)
def _spelled(reference: Reference) -> str:
    """Spells a reference: `Layer*` is only pointed to, and `.size` is a member."""
    name, use = reference
    return f"{name}*" if use == Use.BY_POINTER else f".{name}" if use == Use.ACCESSED else name


@lru_cache(maxsize=2**16)
def _reference(spelled: str) -> Reference:
    if spelled.endswith("*"):
        return Reference(spelled[:-1], Use.BY_POINTER)
    return Reference(spelled[1:], Use.ACCESSED) if spelled[:1] == "." else Reference(spelled)
