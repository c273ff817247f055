"""The includes that only a part of a header needs, and what moving that part would save."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.advice.codebase import Include
from doxtrend.pipeline.advice.effort import STEPS_A_VISIT, PastTheLimitError
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.need import Need, Reach, Why
from doxtrend.pipeline.advice.splits.step import STEP
from doxtrend.pipeline.advice.survey import Survey, prices_for, survey_for
from doxtrend.pipeline.cpp.names import STD, Part
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.languages import is_own_header
from doxtrend.pipeline.steps.step import Job, Made

DECLARATIONS, BODIES = "declarations", "bodies"

_MOST_TRIED = 150  # Only the includes that add the most bytes are tried.


class _Move(NamedTuple):
    what: str  # A split moves DECLARATIONS or BODIES.
    symbols: list[str]
    signs: set[str]  # A file that uses one of these names needs what is moved.
    additions: list[int]  # What stays in the header includes these instead.


class _Outcome(NamedTuple):
    reach: dict[int, Reach]  # Only the files whose reach changes are here.
    keepers: set[int]  # These files include what was moved.
    edited: set[int]


def find_splits(job: Job) -> Made:
    survey = survey_for(job)
    if isinstance(survey, str):
        return Made({})
    rows, findings = [], []
    try:
        for row in _splits(job, survey):
            rows.append(row)
    except PastTheLimitError:
        message = "The release is past the limit for advice, so not every split was tried."
        findings.append(Diagnostic("advice_limit", None, message))
    table = STEP.tables["split_advice"].frame(rows).sort(-pl.col("net_bytes"), "path", "included")
    return Made({"split_advice": table.with_columns(rank=pl.int_range(1, pl.len() + 1))}, findings)


def _splits(job: Job, survey: Survey) -> Iterator[tuple[object, ...]]:
    facts, pricer = survey.facts, survey.pricer
    for include in _worth_trying(job, facts):
        if move := _what_moves(facts, include):
            reach, keepers, edited = _after(facts, include, move)
            saved = pricer.net_bytes(reach, {})
            if move.what == BODIES and not keepers:  # A new source takes the bodies.
                whole = facts.graph.reach[include.includer].every
                saved -= pricer.weigh([whole], survey.sized.languages[include.includer])[0]
            if saved > 0 and facts.codebase.generated.isdisjoint(edited):
                units = pricer.count_units(facts.graph.above(*keepers))
                kept = max(units, 1) if move.what == BODIES else units
                yield *facts.codebase.ends_of(include), move.symbols, kept, saved, None, move.what


def _worth_trying(job: Job, facts: Facts) -> list[Include]:
    """Returns the costliest includes that a header uses, and that no cut can remove."""
    codebase, prices = facts.codebase, prices_for(job)
    verdicts = job.inputs["cuts"].read("include_advice")
    used = verdicts.filter(pl.col("net_bytes").is_null(), pl.col("symbols").list.len() > 0)
    needed = set(used["includer", "included", "is_external"].rows())
    added = {
        include: price
        for include in codebase.includes
        if codebase.ends_of(include) in needed
        and not facts.traits.is_source(include.includer)
        and include.includer not in codebase.generated
        and (price := prices.get(codebase.nodes_of(include)))
    }
    return sorted(added, key=lambda include: -added[include])[:_MOST_TRIED]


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
    direct = list(moving)
    while along := _users_of(moving, parts):
        moving += along
    symbols = set(_symbols(moving))
    staying = [part for part in parts if part not in moving]
    used_by = set(symbols)
    for part in (part for part in moving if not part.declares):
        # An operator, or the definition of a member, serves whoever has one of its classes.
        classes = facts.codebase.declarations.classes.intersection(part.interface.split())
        if classes and classes <= symbols:
            continue
        users = (one for one in staying if classes.isdisjoint(one.declares.split()))
        if not classes or part not in direct or any(one.mentions(classes) for one in users):
            return None  # Code that stays in the header needs what would move.
        used_by |= classes
    move = _Move(DECLARATIONS, _symbols(moving), used_by, _additions(facts, broken, own, staying))
    return move if any(part.declares for part in staying) else None


def _additions(facts: Facts, broken: list[Need], own: list[Need], staying: list[Part]) -> list[int]:
    others = (need for need in broken if need not in own)
    return [n.provider for n in others if any(p.mentions(_signs_of(facts, n)) for p in staying)]


def _symbols(parts: list[Part]) -> list[str]:
    return sorted({name for part in parts for name in part.declares.split()})


def _users_of(moving: list[Part], parts: list[Part]) -> list[Part]:
    """Returns the other parts that use a moving one, also by pasting, as `LOG_ ## level` does."""
    words = set(symbols := _symbols(moving))
    for name in symbols:
        for place in (place for place, letter in enumerate(name) if letter == "_"):
            words |= {name[: place + 1], name[place:]} - {"_"}
    return [part for part in parts if part not in moving and part.mentions(words)]


def _parts_of(facts: Facts, header: int) -> list[Part]:
    """Corrects the parts by what the macros of other headers turn out to be."""
    macros = facts.codebase.declarations.macros

    def is_own(name: str) -> bool:
        return name not in macros or any(file == header for file, _ in macros[name])

    parts = []
    for part in facts.codebase.names[header].parts:
        # In `void f() NOEXCEPT`, the macro looks like one more declared name.
        declares = " ".join(filter(is_own, part.declares.split()))
        if any(map(facts.traits.may_pin_bodies, part.interface.split())):
            parts.append(Part(declares, f"{part.interface} {part.bodies}", ""))
        else:
            parts.append(part._replace(declares=declares))
    return parts


def _signs_of(facts: Facts, need: Need) -> set[str]:
    """Returns the words whose use shows that a declaration has the need."""
    if need.declaration or need.why not in (Why.USE, Why.BASE, Why.OBJECTS):
        return set()  # A forward declaration will do, or the need goes with another.
    members = (
        facts.codebase.declarations.members.get(need.name, ()) if need.why == Why.OBJECTS else ()
    )
    return {need.name, need.name.removeprefix(STD), *members}


def _after(facts: Facts, include: Include, move: _Move) -> _Outcome:
    codebase, graph, header = facts.codebase, facts.graph, include.includer
    keepers = {
        f for f in graph.above(header) - {header} if _takes_the_moved(facts, f, header, move)
    }
    outcome = _Outcome({}, keepers, set(keepers))

    def visit(file: int) -> bool:
        facts.effort.spend(STEPS_A_VISIT)
        before, after = graph.reach[file], graph.reach_without(file, include, outcome.reach)
        if file == header:
            after = after.joined(*(graph.reach[node] for node in move.additions))
        elif file in keepers:
            after = after.joined(graph.reach[include.included])
        if file != header and file in codebase.names and after != before:
            broken = facts.needs.broken(file, graph.lost(file, after), after.every)
            if broken:
                outcome.edited.add(file)
            whole = (need for need in broken if not facts.can_declare(file, need))
            after = after.joined(*(graph.reach[need.provider] for need in whole))
        if after != before:
            outcome.reach[file] = after
        return after != before or graph.is_in_cycle(file)

    graph.walk_up({header, *keepers}, visit)
    return outcome


def _takes_the_moved(facts: Facts, file: int, header: int, move: _Move) -> bool:
    codebase = facts.codebase
    if move.what == BODIES:
        return is_own_header(codebase.labels[file], codebase.labels[header])
    return file not in codebase.names or facts.needs.uses_any(file, move.signs)
