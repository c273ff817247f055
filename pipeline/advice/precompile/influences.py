"""Every influence that the nodes of a precompiled header may have, or be under."""

from collections import defaultdict
from functools import cache, cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.library_clashes import Clashes
from doxtrend.pipeline.advice.ordering.by_declarations import DeclarationInfluences
from doxtrend.pipeline.advice.ordering.by_directives import DirectiveInfluences
from doxtrend.pipeline.advice.ordering.influence import (
    Broadcast,
    Cause,
    Influence,
    places_of_code,
)
from doxtrend.pipeline.advice.ordering.layout import Layout
from doxtrend.pipeline.advice.ordering.order import Stretch

# These define macros with everyday names, such as `I` and `and`.
_WITH_EVERYDAY_MACROS = {"complex.h", "tgmath.h", "iso646.h", "stdnoreturn.h", "stdbool.h"}


class Influences:
    def __init__(
        self,
        facts: Facts,
        layout: Layout,
        firm: list[BitMap],
        read: BitMap,
        candidates: BitMap,
        clashes: Clashes,
        *,
        is_cpp: bool,
    ) -> None:
        """Some unit reads each node in `read`, and `candidates` may come into some header."""
        self._read = read
        self._facts, self._codebase, self._layout = facts, facts.codebase, layout
        self._candidates, self._is_cpp = candidates, is_cpp
        self._directives = DirectiveInfluences(facts, layout, firm, is_cpp=is_cpp)
        self._declarations = DeclarationInfluences(facts, layout, firm, is_cpp=is_cpp)
        self.of = cache(self._of)
        self.clashes_of = cache(lambda file: list(clashes.of(file)))

    def why_never(self, node: int) -> str | None:
        """Why no precompiled header may have the node."""
        name = self._facts.shown(node)
        if self.is_unknown(node) or (
            node < self._codebase.files and node in self._facts.traits.unreadable
        ):
            return f"the code or the includes of {name} are not known"
        for span, pragma in (
            self._directives.pragmas_of(node) if node < self._codebase.files else ()
        ):
            if span.end is None:  # A compiler need not keep a pragma in a precompiled header.
                return f"{name} leaves #pragma {pragma} in force"
        return None

    def why_only_for_its_readers(self, node: int) -> str | None:
        """Why a unit that does not read the node today must not get it."""
        name, codebase = self._facts.shown(node), self._codebase
        is_unread = node in codebase.foreign and node in self._facts.traits.unreadable
        if is_unread or node in self._layout.may_bring_a_library:
            return f"it does not read {name}, whose names are not all known"
        if node in self._ordered:
            return f"it does not read {name}, which may run code at start-up"
        if node < codebase.files and self._declarations.extends_foreign_types(node):
            return f"it does not read {name}, which has operators or specialisations for any code"
        if (
            node >= codebase.files
            and codebase.labels[node] in _WITH_EVERYDAY_MACROS
            and not (self._is_cpp and codebase.labels[node] == "stdbool.h")
        ):
            return f"it does not read {name}, whose macros have everyday names"
        return None

    def is_unknown(self, file: int) -> bool:
        """Of a guarded file whose braces do not match, the words at least are known."""
        if file >= self._codebase.files:
            return False
        names = self._codebase.names.get(file)
        may_leave_a_block_open = names and not names.is_understood and not names.is_guarded
        if may_leave_a_block_open and not self._facts.traits.is_source(file):
            return True
        return names is None or file in self._layout.with_unknown_includes

    def _of(self, node: int) -> list[Influence]:
        found = list(self._by_node.get(node, ()))
        for span, audience, cause, name in self._broadcasts:
            giver = span.start.node
            if giver == node:
                takers = audience & self._facts.graph.reach[node].every if span.end else audience
            elif node in audience:
                takers = BitMap([node])
            else:
                continue
            for taker in takers & self._in_use:
                for place in places_of_code(self._codebase, self._layout, taker):
                    if taker != giver:
                        found.append(Influence((span,), (place,), cause, name))
        if node in self._ordered:
            end = self._layout.end
            for other in self._ordered - BitMap([node]):
                found.append(Influence((Stretch(end(node)),), (end(other),), Cause.START_UP, ""))
                found.append(Influence((Stretch(end(other)),), (end(node),), Cause.START_UP, ""))
        if node < self._codebase.files:
            found += self._declarations.at_instantiation(node)
        return found

    @cached_property
    def _broadcasts(self) -> list[Broadcast]:
        """Those of one span are one. A source's own bear on nothing below its last include."""
        found: dict[Stretch, Broadcast] = {}
        for one in self._directives.broadcasts():
            giver = one.span.start.node
            is_included = bool(self._facts.graph.parents.get(giver))
            if giver in self._read and (is_included or one.span.start != self._layout.end(giver)):
                before = found.setdefault(one.span, one)
                if not one.audience <= before.audience:
                    widest = max(before, one, key=lambda other: len(other.audience))
                    found[one.span] = widest._replace(audience=before.audience | one.audience)
        return list(found.values())

    @cached_property
    def _by_node(self) -> dict[int, list[Influence]]:
        """Those that names bring about, under each candidate that has a part in them."""
        found, everything = defaultdict(list), BitMap(self._codebase.names) & self._read
        influences = list(self._directives.on_the_system())
        for file in everything:
            givers = everything if file in self._candidates else self._candidates
            influences += self._directives.on(file)
            influences += self._declarations.on(file, givers)
        for one in {(one.spans, one.places): one for one in sorted(influences, key=_name)}.values():
            nodes = {*(span.start.node for span in one.spans), *(p.node for p in one.places)}
            for node in nodes:
                if node in self._candidates:
                    found[node].append(one)
        return found

    @cached_property
    def _in_use(self) -> BitMap:
        """The files with code, and the externals that some file includes."""
        codebase, parents = self._codebase, self._facts.graph.parents
        with_code = (file for file, names in codebase.names.items() if names.has_code)
        externals = (n for n in range(codebase.files, len(codebase.labels)) if parents.get(n))
        return BitMap([*with_code, *externals]) & self._read

    @cached_property
    def _ordered(self) -> BitMap:
        """The order of these files matters: they run code at start-up, or draw on __COUNTER__."""
        needs = self._facts.needs
        counting = (f for f in self._codebase.names if "__COUNTER__" in needs.uses_of(f).whole)
        return (self._facts.traits.starting_up | BitMap(counting)) & self._read


def _name(influence: Influence) -> str:
    return influence.name
