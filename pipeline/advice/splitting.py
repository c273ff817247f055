"""The includes that only a part of a header needs, and what moving that part would save."""

from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.judgement import NEEDED, Judgement, Repair
from doxtrend.pipeline.advice.needs import Need, Why
from doxtrend.pipeline.advice.pricing import Pricer
from doxtrend.pipeline.advice.project import Include
from doxtrend.pipeline.cpp.dialects import CPP
from doxtrend.pipeline.cpp.names import STD, Part
from doxtrend.pipeline.model.languages import is_own_header

DECLARATIONS, BODIES = "declarations", "bodies"

_MOST_TRIED = 150  # Only the includes that add the most bytes are tried.
_SPLITS = pl.Schema(
    {
        "path": pl.String(),
        "included": pl.String(),
        "is_external": pl.Boolean(),
        "symbols": pl.List(pl.String),
        "units_kept": pl.Int64(),
        "net_bytes": pl.Int64(),
        "moves": pl.String(),
    }
)


class _Move(NamedTuple):
    what: str  # It is DECLARATIONS or BODIES.
    symbols: list[str]
    signs: set[str]  # A file that uses one of these names needs what is moved.
    additions: list[int]  # What stays in the header includes these instead.


def no_split_table() -> pl.DataFrame:
    return _ranked([])


def split_table(facts: Facts, pricer: Pricer, needed: list[Include]) -> pl.DataFrame:
    """`needed` are the includes that their includers use, the dearest first."""
    project, rows = facts.project, []
    of_headers = [one for one in needed if not facts.traits.is_source(one.includer)]
    of_headers = [one for one in of_headers if one.includer not in project.generated]
    for include in of_headers[:_MOST_TRIED]:
        if move := _what_moves(facts, include):
            cut, keepers = _after(facts, include, move)
            if not project.generated.isdisjoint(cut.repairs):
                continue
            saved = pricer.net_bytes(cut)
            if move.what == BODIES and not keepers:  # A new source takes the bodies.
                saved -= pricer.weigh([facts.graph.reach[include.includer].every], CPP)[0]
            above = set[int]().union(*map(facts.graph.above, keepers))
            kept = max(pricer.count_units(above), 1 if move.what == BODIES else 0)
            if saved > 0:
                rows.append((*project.ends_of(include), move.symbols, kept, saved, move.what))
    return _ranked(rows)


def _ranked(rows: list[tuple[str, str, bool, list[str], int, int, str]]) -> pl.DataFrame:
    table = pl.DataFrame(rows, _SPLITS, orient="row").sort(-pl.col("net_bytes"), "path", "included")
    return table.with_columns(rank=pl.int_range(1, pl.len() + 1, dtype=pl.Int64))


def _what_moves(facts: Facts, include: Include) -> _Move | None:
    header, graph = include.includer, facts.graph
    after = graph.reach_without(header, include, {})
    lost, parts = graph.lost(header, after), _parts_of(facts, header)
    if graph.is_in_cycle(header) or lost.intersect(facts.traits.unreadable):
        return None
    broken = facts.needs.broken(header, lost, after.every)
    # What the include only brings along, as <random> does <string>, the header can include itself.
    own = [need for need in broken if include.included in need.any_of]
    signs = [found for need in own if (found := _signs_of(facts, need))]
    is_placed = all(any(part.mentions(words) for part in parts) for words in signs)
    if not signs or not is_placed or not all(need.can_move for need in broken):
        return None
    words = set[str]().union(*signs)
    moving = [part for part in parts if part.mentions(words)]
    if all(words.isdisjoint(part.interface.split()) for part in moving):
        return _Move(BODIES, _symbols(moving), set(), _additions(facts, broken, own, parts))
    while along := _users_of(moving, parts):
        moving += along
    used_by = set(_symbols(moving))
    for part in (part for part in moving if not part.declares):
        # An operator, or the definition of a member, serves whoever has one of its classes.
        if not (classes := facts.project.declarations.classes.intersection(part.interface.split())):
            return None
        used_by |= set() if classes & used_by else classes
    staying = [part for part in parts if part not in moving]
    move = _Move(DECLARATIONS, _symbols(moving), used_by, _additions(facts, broken, own, staying))
    return move if any(part.declares for part in staying) else None


def _additions(facts: Facts, broken: list[Need], own: list[Need], staying: list[Part]) -> list[int]:
    others = (need for need in broken if need not in own)
    return [n.provider for n in others if any(p.mentions(_signs_of(facts, n)) for p in staying)]


def _symbols(parts: list[Part]) -> list[str]:
    return sorted({name for part in parts for name in part.declares.split()})


def _users_of(moving: list[Part], parts: list[Part]) -> list[Part]:
    """A macro that pastes a name together counts too, as `LOG_ ## level` does for LOG_INFO."""
    words = set(symbols := _symbols(moving))
    for name in symbols:
        for place in (place for place, letter in enumerate(name) if letter == "_"):
            words |= {name[: place + 1], name[place:]} - {"_"}
    return [part for part in parts if part not in moving and part.mentions(words)]


def _parts_of(facts: Facts, header: int) -> list[Part]:
    """Corrects the parts by what the macros of other headers turn out to be."""
    macros = facts.project.declarations.macros

    def is_own(name: str) -> bool:
        return name not in macros or any(file == header for file, _ in macros[name])

    parts = []
    for part in facts.project.names[header].parts:
        # In `void f() NOEXCEPT`, the macro looks like one more declared name.
        declares = " ".join(filter(is_own, part.declares.split()))
        if any(map(facts.traits.may_pin_bodies, part.interface.split())):
            parts.append(Part(declares, f"{part.interface} {part.bodies}", ""))
        else:
            parts.append(part._replace(declares=declares))
    return parts


def _signs_of(facts: Facts, need: Need) -> set[str]:
    """The words by which a declaration shows that it has the need."""
    if need.declaration or need.why not in (Why.USE, Why.BASE, Why.OBJECTS):
        return set()  # A forward declaration will do, or the need goes with another.
    members = (
        facts.project.declarations.members.get(need.name, ()) if need.why == Why.OBJECTS else ()
    )
    return {need.name, need.name.removeprefix(STD), *members}


def _after(facts: Facts, include: Include, move: _Move) -> tuple[Judgement, list[int]]:
    """Returns the reach that each file then has, and the files that include what was moved.

    Each file that must be edited has a repair.
    """
    project, graph, header = facts.project, facts.graph, include.includer
    cut, keepers = Judgement(include, NEEDED), []

    def visit(file: int) -> bool:
        after = graph.reach_without(file, include, cut.reach)
        if file == header:
            after = after.joined(*(graph.reach[node] for node in move.additions))
        elif _takes_the_moved(facts, file, header, move):
            keepers.append(file)
            cut.repairs[file] = Repair()
            after = after.joined(graph.reach[include.included])
        if file != header and file in project.names and after != graph.reach[file]:
            broken = facts.needs.broken(file, graph.lost(file, after), after.every)
            if broken:
                cut.repairs[file] = Repair(needs=broken)
            whole = (need for need in broken if not facts.can_declare(file, need))
            after = after.joined(*(graph.reach[need.provider] for need in whole))
        cut.reach[file] = after
        return True

    graph.walk_up(header, visit)
    return cut, keepers


def _takes_the_moved(facts: Facts, file: int, header: int, move: _Move) -> bool:
    project = facts.project
    if move.what == BODIES:
        return is_own_header(project.labels[file], project.labels[header])
    return file not in project.names or facts.needs.uses_any(file, move.signs)
