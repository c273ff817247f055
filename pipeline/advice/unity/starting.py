"""Which files have code at start-up whose place among the others may matter.

The objects of a group start before all others. That is harmless for a string or a container that
is made from constants, since nothing can tell when it was made.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.cpp.names import Effect, Kind, Names, Use

_ONLY_HOLDS_A_VALUE = re.compile(
    r"(?:std::)?(?:w?string|vector|array|pair|list|deque|regex|(?:unordered_)?(?:multi)?(?:map|set)"
    r"|(?:recursive_|shared_)?mutex|atomic\w*|(?:unique|shared)_ptr|size_t|u?int\d+_t|bool)"
    r"|Q(?:String(?:List|Literal)?|Latin1(?:String|Char)|Char|ByteArray|RegExp|RegularExpression"
    r"|Color|Size|Point|Rect|List|Vector|Map|Hash|Set|Pair|Mutex|Pointer)"
)
# These declare types and functions, and make no object. The scanner blames `template` for an
# explicit instantiation, whose static members start in no fixed order anyway.
_MAKES_NO_OBJECT = re.compile(r"Q_DECLARE_\w+|Q_(?:ENUM|FLAG)_NS|QT_\w+|Q_NAMESPACE|template")
_AT_START_UP = (Effect.CALL, Effect.ATTRIBUTE, Effect.MACRO_CALL)


class Starting:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._codebase = facts, facts.codebase
        self.causes_in = cache(lambda file: list(dict.fromkeys(self._causes_in(file))))
        self.is_for_its_effect = cache(self._is_for_its_effect)
        sources = (n for file, n in self._codebase.names.items() if facts.traits.is_source(file))
        self._linked = set[str]().union(*(names.emitted for names in sources))

    @cached_property
    def with_causes(self) -> BitMap:
        return BitMap(filter(self.causes_in, self._codebase.names))

    def _causes_in(self, file: int) -> Iterator[str]:
        """The names of what may run such code."""
        names = self._codebase.names.get(file)
        if names is None:
            return
        effects = sorted(self._facts.traits.every_effect.get(file, ()))
        is_source = self._facts.traits.is_source(file)
        causes = [
            name
            for effect, name in effects
            if effect in _AT_START_UP
            and (is_source or effect != Effect.MACRO_CALL or self._may_make_an_object(name))
        ]
        for name in causes:
            if not _MAKES_NO_OBJECT.fullmatch(name) and not self._only_holds_a_value(name, names):
                yield name
        yield from sorted(names.template_objects)
        kinds = self._codebase.declarations.every_name
        for word in sorted(names.of(Use.INITIALISER) - names.emitted):
            is_a_variable = word in self._linked and Kind.VALUE in kinds[word]
            is_called = not kinds.get(word, set()).isdisjoint((Kind.FUNCTION, Kind.CLASS))
            if is_a_variable or (causes and is_called):
                yield word

    def _is_for_its_effect(self, source: int) -> bool:
        """Whether it has such code that sets up no object which the program goes on to use."""
        if not self.causes_in(source):
            return False
        effects = self._facts.traits.every_effect.get(source, ())
        unnamed = (n for effect, n in effects if effect in (Effect.ATTRIBUTE, Effect.MACRO_CALL))
        if not all(map(_MAKES_NO_OBJECT.fullmatch, unnamed)):
            return True
        names = self._codebase.names[source]
        blamed = {name for _, name in effects}  # An object with arguments looks like a function.
        objects = {
            one.name
            for one in names.declarations
            if one.kind == Kind.VALUE or (one.kind == Kind.FUNCTION and one.name in blamed)
            if not _MAKES_NO_OBJECT.fullmatch(one.name)
        }
        declarers = self._codebase.declarations.declarers
        objects -= names.of(Use.IN_BODY) | names.of(Use.INITIALISER)
        return any(set(declarers(name)) <= {source} for name in objects)

    def _may_make_an_object(self, macro: str) -> bool:
        """What a header makes must be static or inline, since several units read it."""
        declared, names = self._codebase.declarations, self._codebase.names
        every = {macro, *declared.expansion_of(macro)} & declared.macros.keys()
        making = (
            name in names[file].internal for name in every for file, _ in declared.macros[name]
        )
        return macro not in declared.macros or any(making)

    def _only_holds_a_value(self, name: str, names: Names) -> bool:
        if _ONLY_HOLDS_A_VALUE.fullmatch(name):
            return True
        own = [one for one in names.declarations if one.name == name and one.kind != Kind.MACRO]
        return (
            bool(own)
            and all(
                one.references and all(map(_ONLY_HOLDS_A_VALUE.fullmatch, one.mentioned))
                for one in own
            )
            and any(
                word.startswith(("std::", "Q")) or word == "string" for word in own[0].mentioned
            )
        )
