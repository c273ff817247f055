"""Whether a file's global objects have static initialisers, as far as their types' names tell."""

from functools import cache

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.names import STD, Kind, Names, Use, is_like_a_macro
from doxtrend.pipeline.system.collecting import closure

_TYPES = (Kind.CLASS, Kind.ENUM, Kind.FORWARD, Kind.ALIAS)


class StaticInitialisers:
    def __init__(self, codebase: Codebase) -> None:
        self._declared = codebase.declarations
        self._active = set[str]().union(*(one.active_classes for one in codebase.names.values()))
        self._is_active_type = cache(self._has_code)

    def causes(self, names: Names) -> set[str]:
        """Returns the names that give one of the file's objects a static initialiser."""
        return {
            *filter(self._is_active_type, names.of(Use.OBJECT_TYPE)),
            *(word for word in names.of(Use.INITIALISER) if self._acts(word, names)),
            *filter(self._is_a_value, names.of(Use.FIRST_ARGUMENT)),
        }

    def _has_code(self, name: str) -> bool:
        """Tells whether a type's constructor or destructor may run code."""
        declared = self._declared

        def held_by(one: str) -> set[str]:
            # The signature of a class has the types of its members.
            held = (*declared.aliases.get(one, ()), *declared.signatures.get(one, ()))
            return {n for n, use in held if use == Use.BY_VALUE}.union(declared.bases.get(one, ()))

        return any(
            one in self._active or not self._is_known(one) for one in closure([name], held_by)
        )

    def _is_known(self, name: str) -> bool:
        declared, known = self._declared, standard_names()
        return (
            name in declared.every_name
            or name in known
            or name.startswith(STD)
            or STD + name in known
            or is_like_a_macro(name)
            or not name
        )

    def _acts(self, word: str, names: Names) -> bool:
        """Whether a word in an initialiser is a class, an object of one, or a macro with a call."""
        declared = self._declared
        if word in declared.macros:
            return not all(map(self._is_a_constant, declared.expansion_of(word)))
        if is_like_a_macro(word) and word in names.of(Use.CALLED):
            return word not in standard_names() and not word.startswith("__")
        types = (
            one.mentioned for _, one in declared.of_name.get(word, ()) if one.kind == Kind.VALUE
        )
        return word in self._active or not self._active.isdisjoint(n for of in types for n in of)

    def _is_a_constant(self, name: str) -> bool:
        """A name in capitals is taken for a macro or an enumerator."""
        entry = standard_names().get(name)
        if entry or is_like_a_macro(name) or name in self._declared.macros:
            return not entry or entry.role != "function"
        kinds = {one.kind for _, one in self._declared.of_name.get(name, ())}
        return bool(kinds) and kinds <= set(_TYPES) and not self._is_active_type(name)

    def _is_a_value(self, name: str) -> bool:
        kinds = self._declared.every_name.get(name, set())
        return not kinds.isdisjoint((Kind.VALUE, Kind.FUNCTION)) and kinds.isdisjoint(_TYPES)
