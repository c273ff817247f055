"""All of an object file that can matter to a program, in a form that is quick to compare."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from doxtrend.pipeline.verify.atoms import Atom, Graph, is_weak, read_graph
from doxtrend.pipeline.verify.initialisers import GUARD, Token, steps_of

# These functions of the runtime change nothing but their arguments.
_HARMLESS = re.compile(
    r"_Z(?:T[IVST])?N?K?(?:St7__cxx1112basic_string|Ss|Sa|St3__112basic_string|St8__detail).*"
    r"|_Z(?:T[IVS])?N?K?(?:St\d+(?:_Rb_tree|_Hash_bytes|__throw_|terminate|exception|bad_)|10__cxxabiv1).*"
    r"|_Z(?:nw|na|dl|da).*|_ZN?K?\d+Q(?:String|ByteArray|ArrayData|ListData|Latin1String).*"
    r"|__cxa_\w+|_Unwind_Resume|__gxx_personality_v0|__dso_handle|__stack_chk_fail|__assert_fail"
    r"|mem(?:cpy|move|set|cmp|chr)|str(?:len|cmp)|_GLOBAL_OFFSET_TABLE_|__libc_single_threaded"
)
# A program has these from the standard libraries, and not from an archive of its own.
_OF_THE_RUNTIME = re.compile(rf"_Z(?:T[IVST])?N?K?S[a-z].*|{_HARMLESS.pattern}")
_DIGITS = b"0123456789"
_STREAMS = ("__ioinit", "ios_base_library_init", "_ZNSt8ios_base4Init")
_AT_START_OR_END = re.compile(r"\.(?:(?:pre)?init_array|fini_array|ctors|dtors)")


@dataclass(eq=False, slots=True)
class Static:
    """A variable that only its own object can name."""

    name: str


class Shape(NamedTuple):
    """An atom with all that it reaches but global symbols, whatever the local ones are named."""

    name: str  # The name is only for messages.
    digest: int
    statics: tuple[Static, ...]
    uses: tuple[str, ...] = ()  # These are the global symbols that it refers to.


class Step(NamedTuple):
    shape: Shape
    variables: tuple[Static | str, ...]  # The step itself names these.
    reaches_out: bool  # The step may use or change more than those variables.
    is_guarded: bool  # The step runs once in a program, however many objects have it.
    sets_up_streams: bool

    @property
    def has_side_effect(self) -> bool:
        """Whether the step has a side effect. All such steps must keep their order."""
        return self.reaches_out and not self.sets_up_streams

    @property
    def is_of_a_temporary(self) -> bool:
        return not (self.reaches_out or self.variables or self.sets_up_streams or self.is_guarded)


@dataclass(eq=False)
class ObjectCode:
    defined: dict[str, Shape] = field(default_factory=dict)
    weak: set[str] = field(default_factory=set)  # Another object's definition may replace these.
    # The object has these inline definitions only because it uses them.
    on_demand: set[str] = field(default_factory=set)
    # These symbols are undefined here, apart from those of the standard libraries.
    needed: set[str] = field(default_factory=set)
    optional: set[str] = field(default_factory=set)  # These weak references may stay undefined.
    placed: list[Shape] = field(default_factory=list)  # Each shape is a section, with its name.
    marks: set[tuple[str, int]] = field(default_factory=set)  # Each has a section and its digest.
    variables: set[str] = field(default_factory=set)
    steps: list[Step] = field(default_factory=list)

    @property
    def can_be_noticed(self) -> bool:
        """Whether a program that calls none of it could tell that it is linked."""
        return bool(self.placed) or any(step.has_side_effect for step in self.steps)

    @property
    def has_ordered_initialisers(self) -> bool:
        """Whether a program may depend on where the linker puts it among the other objects."""
        return self.can_be_noticed or any(not step.sets_up_streams for step in self.steps)


def sets_up_streams(data: bytes) -> bool:
    """Whether an object, or preprocessed code, has what <iostream> puts into a unit."""
    return any(name.encode() in data for name in _STREAMS[:2])


def has_static_initialisers(data: bytes) -> bool:
    graph = read_graph(data)
    return graph is None or any(_AT_START_OR_END.match(atom.section) for atom in graph.placed)


def read_object(data: bytes) -> ObjectCode:
    """Summarises an object file. Any format but ELF counts as one block of bytes."""
    graph = read_graph(data)
    if graph is None:
        return ObjectCode(placed=[Shape("its bytes", hash(data), ())])
    return _Summary(graph).code()


class _Summary:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._static = cache(lambda atom: Static(atom.name))
        self._reaches_out = cache(self._has_a_way_out)

    def code(self) -> ObjectCode:
        graph, code = self._graph, ObjectCode()
        used = {reference.target for atom in graph.atoms for reference in atom.references}
        for name, (atom, symbol) in graph.defined.items():
            how = f"{symbol.value - atom.start} {symbol.binding} {symbol.type} {symbol.visibility}"
            code.defined[sys.intern(name)] = self._shape(atom.section, [atom, (how, 0)])
            if atom.is_variable:
                code.variables.add(name)
            if is_weak(symbol):
                code.weak.add(name)
                is_for_unwinding = name.startswith("DW.ref.")
                if is_for_unwinding or not used.isdisjoint(alias.name for alias in atom.symbols):
                    code.on_demand.add(name)
        for name, symbol in graph.undefined.items():
            if not _OF_THE_RUNTIME.fullmatch(name):
                (code.optional if is_weak(symbol) else code.needed).add(name)
        code.marks = {(one.section, self._shape("", [one]).digest) for one in graph.marks}
        for atom in graph.placed:
            if atom.section == ".init_array":
                entries = (steps_of(one, is_x86_64=graph.is_x86_64) for one in atom.references)
                code.steps += [self._step(tokens) for steps in entries for tokens in steps]
            else:
                code.placed.append(self._shape(atom.section, [atom]))
        return code

    def _shape(self, name: str, tokens: Sequence[Token]) -> Shape:
        """Hashes the tokens with all local atoms that they reach, numbered in that order."""
        atoms = list(dict.fromkeys(token for token in tokens if isinstance(token, Atom)))
        numbers = {atom: number for number, atom in enumerate(atoms)}
        parts: list[object] = [numbers[t] if isinstance(t, Atom) else str(t) for t in tokens]
        for atom in atoms:
            # The name of a local type, such as a lambda's, may have a number from __COUNTER__.
            is_a_name = atom.name.startswith("_ZTS") and atom.name not in self._graph.defined
            parts += (
                atom.content.translate(None, _DIGITS) if is_a_name else atom.content,
                atom.flags,
            )
            for offset, kind, target, addend in atom.references:
                if isinstance(target, Atom) and target not in numbers:
                    numbers[target] = len(atoms)
                    atoms.append(target)
                known_as = numbers[target] if isinstance(target, Atom) else self._known_as(target)
                parts.append((offset, kind, known_as, str(addend)))  # -1 and -2 have one hash.
        statics = (a for a in atoms if a.is_variable and a.name not in self._graph.defined)
        targets = {*tokens, *(one.target for atom in atoms for one in atom.references)}
        uses = tuple(sys.intern(target) for target in targets if isinstance(target, str))
        return Shape(name, hash(tuple(parts)), tuple(map(self._static, statics)), uses)

    def _known_as(self, name: str) -> tuple[str, int]:
        symbol = self._graph.undefined.get(name) or self._graph.defined.get(name, (None, None))[1]
        return name, symbol.visibility if symbol else 0

    def _step(self, tokens: list[Token]) -> Step:
        targets = [token for token in tokens if not isinstance(token, tuple)]
        names = [target if isinstance(target, str) else target.name for target in targets]
        variables = [target for target in targets if self._is_variable(target)]
        others = (target for target in targets if target not in variables)
        named = [name for name in names if name != "__cxa_atexit"]
        return Step(
            self._shape(next(iter(names), "a number"), tokens),
            tuple(one if isinstance(one, str) else self._static(one) for one in variables),
            any(map(self._reaches_out, others)),
            any(name.startswith(GUARD) for name in names),
            bool(named) and all(any(part in name for part in _STREAMS) for name in named),
        )

    def _is_variable(self, target: Atom | str) -> bool:
        if isinstance(target, Atom):
            return target.is_variable
        return target in self._graph.defined and self._graph.defined[target][0].is_variable

    def _has_a_way_out(self, start: Atom | str) -> bool:
        """Tells whether code may reach a variable, or call a function that is not inline."""
        seen, pending = {start}, [start]
        while pending:
            atom = pending.pop()
            if isinstance(atom, str):
                if _HARMLESS.fullmatch(atom):
                    continue
                if atom not in self._graph.defined or not is_weak(self._graph.defined[atom][1]):
                    return True
                atom = self._graph.defined[atom][0]
            if atom.is_variable:
                return True
            new = {reference.target for reference in atom.references} - seen
            seen |= new
            pending += new
        return False
