"""The traits of a file that affect what can be cut, such as an umbrella or a static initialiser."""

from collections import Counter, defaultdict
from functools import cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase, Include
from doxtrend.pipeline.advice.libraries.library import Library
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.effects import ACTIVE_ATTRIBUTES, BUILT_IN_CALLS
from doxtrend.pipeline.cpp.names import (
    STD,
    Effect,
    Kind,
    Names,
    Use,
    is_feature_macro,
    is_like_a_macro,
)
from doxtrend.pipeline.model.languages import TEXTUAL_SUFFIXES, is_c_family, is_source, suffix
from doxtrend.pipeline.system.collecting import closure, grouped

_PRAGMA_OPERATORS = ("_Pragma", "__pragma")
_LANGUAGE_MACROS = BUILT_IN_CALLS | {*_PRAGMA_OPERATORS, "__VA_ARGS__", "__inline", "__inline__"}

_TYPES = (Kind.CLASS, Kind.ENUM, Kind.FORWARD, Kind.ALIAS)


class StaticInitialisers:
    def __init__(self, codebase: Codebase) -> None:
        self._declared = codebase.declarations
        self._active = set[str]().union(*(one.active_classes for one in codebase.names.values()))

    def causes(self, names: Names) -> set[str]:
        """Returns the names that give one of the file's objects a static initialiser."""
        return {
            *filter(self._is_active_type, names.of(Use.OBJECT_TYPE)),
            *(word for word in names.of(Use.INITIALISER) if self._acts(word, names)),
            *filter(self._is_a_value, names.of(Use.FIRST_ARGUMENT)),
        }

    def _is_active_type(self, name: str) -> bool:
        """Tells whether a type's constructor or destructor may run code."""
        return name in self._holding_code or self._has_own_code(name)

    def _has_own_code(self, name: str) -> bool:
        return name in self._active or not self._is_known(name)

    @cached_property
    def _holding_code(self) -> set[str]:
        """The types that have a base or a member with such code, however deep it lies."""
        declared = self._declared
        # The signature of a class has the types of its members.
        members = (*declared.aliases.items(), *declared.signatures.items())
        held = [(part, one) for one, some in members for part, use in some if use == Use.BY_VALUE]
        held += [(base, one) for one, bases in declared.bases.items() for base in bases]
        holders = grouped(held)
        return closure(filter(self._has_own_code, list(holders)), holders.__getitem__)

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
        """Tells whether a name runs no code. One in capitals counts as a constant."""
        entry = standard_names().get(name)
        if entry or is_like_a_macro(name) or name in self._declared.macros:
            return not entry or entry.role != "function"
        kinds = {one.kind for _, one in self._declared.of_name.get(name, ())}
        return bool(kinds) and kinds <= set(_TYPES) and not self._is_active_type(name)

    def _is_a_value(self, name: str) -> bool:
        kinds = self._declared.every_name.get(name, set())
        return not kinds.isdisjoint((Kind.VALUE, Kind.FUNCTION)) and kinds.isdisjoint(_TYPES)


class Traits:
    def __init__(self, codebase: Codebase, library: Library) -> None:
        self._codebase, self._library = codebase, library

    def is_source(self, node: int) -> bool:
        return node in self._sources

    def is_umbrella(self, file: int) -> bool:
        """Tells whether a header declares nothing, and exists only for what it includes."""
        return file in self._umbrellas

    def is_textual(self, node: int) -> bool:
        path = self._codebase.labels[node]
        is_odd = bool(suffix(path)) and not is_c_family(path)
        return node < self._codebase.files and (
            is_odd or is_source(path) or suffix(path) in TEXTUAL_SUFFIXES
        )

    def is_of_a_c_library(self, node: int) -> bool:
        """Tells whether an external is named like a C header, and opens no namespace."""
        if node not in self._codebase.foreign or not self._codebase.labels[node].endswith(".h"):
            return False
        top = self._library.names.get(self._library.tops.get(node, -1), Names())
        return all(one.kind != Kind.NAMESPACE for one in top.declarations)

    def may_pin_bodies(self, word: str) -> bool:
        """Whether a word may be a macro for `constexpr` or the like. A library's macro may."""
        return word in self._pinning_macros or self._is_unknown_macro(word)

    def _is_unknown_macro(self, word: str) -> bool:
        is_known = word in self._codebase.declarations.every_name or word in standard_names()
        return is_like_a_macro(word) and not is_known and not word.startswith("__")

    @cached_property
    def _pinning_macros(self) -> set[str]:
        declared, names = self._codebase.declarations, self._codebase.names.values()
        own = set[str]().union(*(one.pinning_macros for one in names))
        inner = {n for found in declared.macros.values() for _, one in found for n in one.mentioned}
        return declared.macros_using(own.union(filter(self._is_unknown_macro, inner)))

    @cached_property
    def unreadable(self) -> BitMap:
        """The files and externals whose names are not known."""
        codebase, names = self._codebase, self._codebase.names
        files = (f for f in range(codebase.files) if f not in names or not names[f].is_understood)
        return (codebase.foreign - self._library.understood) | BitMap(files)

    @cached_property
    def private(self) -> set[int]:
        """The headers that an IWYU pragma says to include through another header."""
        codebase = self._codebase
        exported = {one.included for one in codebase.includes if one.pragma == "export"}
        return exported | {file for file, word in codebase.iwyu_pragmas if word == "private"}

    @cached_property
    def effects(self) -> dict[int, tuple[Effect, str]]:
        """For each file that may do something without a name, the first such thing."""
        return {
            file: min(effects, key=lambda one: (not one[0].is_on_later_code, one))
            for file, effects in self.every_effect.items()
        }

    @cached_property
    def every_effect(self) -> dict[int, set[tuple[Effect, str]]]:
        found, initialisers = {}, StaticInitialisers(self._codebase)
        for file, names in self._codebase.names.items():
            effects = {
                (effect, name)
                for effect, name in names.effects
                if effect != Effect.MACRO_CALL or not self._is_inert(name, set())
            }
            outside_bodies = names.of(Use.BY_VALUE) | {name for _, name in effects}
            effects |= {(Effect.MACRO_CALL, n) for n in outside_bodies & self._active_macros}
            effects |= {(Effect.PRAGMA, n) for n in outside_bodies & self._pragma_macros}
            effects |= {(Effect.CALL, name) for name in initialisers.causes(names)}
            if effects:
                found[file] = effects
        return found

    @cached_property
    def with_static_initialisers(self) -> BitMap:
        """The files that may run code before or after `main`."""
        return self.with_effect(Effect.CALL, Effect.ATTRIBUTE, Effect.MACRO_CALL)

    def with_effect(self, *kinds: Effect) -> BitMap:
        found = self.every_effect.items()
        return BitMap(file for file, effects in found if any(e in kinds for e, _ in effects))

    @cached_property
    def context_macros(self) -> set[str]:
        """The macros that open a block or set a pragma, directly or through another macro."""
        own = (one.context_macros for one in self._codebase.names.values())
        return self._codebase.declarations.macros_using(set[str]().union(*own))

    @cached_property
    def _pragma_macros(self) -> set[str]:
        return self.context_macros & self._codebase.declarations.macros_using(_PRAGMA_OPERATORS)

    @cached_property
    def line_number_macros(self) -> set[str]:
        """The macros that compute with __LINE__, other than for a location in a message."""
        declared = self._codebase.declarations
        places = declared.macros_using(("__FILE__", "__FILE_NAME__", "__BASE_FILE__"))
        return declared.macros_using(["__LINE__"]) - places

    @cached_property
    def with_effects(self) -> BitMap:
        return BitMap(self.effects)

    @cached_property
    def declarer_counts(self) -> Counter[str]:
        """How many files declare or define each name that some file emits for the linker."""
        names = self._codebase.names.values()
        emitted = set[str]().union(*(one.emitted for one in names))
        return Counter(n for one in names for n in {d.name for d in one.declarations} & emitted)

    @cached_property
    def last_c_library(self) -> dict[int, Include]:
        """Each file's last include of a C header that is neither its project's nor standard."""
        includes = self._codebase.includes
        in_c = (i for i in includes if not i.is_conditional and self.is_of_a_c_library(i.included))
        return {i.includer: i for i in sorted(in_c, key=lambda i: i.line or 0)}

    @cached_property
    def feature_headers(self) -> BitMap:
        """The headers that define a feature test macro, such as _GNU_SOURCE."""
        macros = self._codebase.declarations.macros
        return BitMap(file for name in filter(is_feature_macro, macros) for file, _ in macros[name])

    @cached_property
    def mentioned_macros(self) -> set[str]:
        """The project's macros that its own code, conditions or other macros use."""
        macros = self._codebase.declarations.macros
        found = {name for some in macros.values() for _, macro in some for name in macro.mentioned}
        for names in self._codebase.names.values():
            found.update(*(macros.keys() & used for used in names.references.values()))
        return found

    @cached_property
    def configurations(self) -> set[int]:
        """The configuration headers: they have only macros, and another file tests one of them."""
        names, macros = self._codebase.names, self._codebase.declarations.macros
        tested = {
            f
            for file, one in names.items()
            for n in one.of(Use.TESTED)
            for f, _ in macros.get(n, ())
            if f != file
        }
        return {f for f in tested if names[f].declares_only_macros}

    @cached_property
    def _sources(self) -> set[int]:
        labels = self._codebase.labels
        return {file for file in range(self._codebase.files) if is_source(labels[file])}

    @cached_property
    def _umbrellas(self) -> set[int]:
        found = set(range(self._codebase.files)) - self._sources
        for file, names in self._codebase.names.items():
            has_code = names.of(Use.MACRO_ARGUMENT) or not names.is_understood
            if has_code or any(
                d.references or d.kind not in (Kind.MACRO, Kind.NAMESPACE, Kind.FORWARD)
                for d in names.declarations
            ):
                found.discard(file)
        return found

    def _is_inert(self, name: str, seen: set[str]) -> bool:
        """Whether every definition of a macro, and of the macros in it, makes no object."""
        if name in seen or name in _LANGUAGE_MACROS:
            return True
        seen.add(name)
        names, macros = self._codebase.names, self._codebase.declarations.macros
        return name in macros and all(
            name in names[file].inert_macros
            and all(
                self._is_inert(inner, seen)
                for inner in macro.mentioned
                if inner in macros or (is_like_a_macro(inner) and not inner.startswith("_"))
            )
            for file, macro in macros[name]
        )

    @cached_property
    def _active_macros(self) -> set[str]:
        """The macros that expand to an attribute such as `constructor`."""
        users = defaultdict(set)
        for name, definitions in self._codebase.declarations.macros.items():
            for _, macro in definitions:
                inner = set(macro.mentioned)
                for used in inner if inner & BUILT_IN_CALLS else inner - ACTIVE_ATTRIBUTES:
                    users[used].add(name)
        return closure((m for name in ACTIVE_ATTRIBUTES for m in users[name]), users.__getitem__)
