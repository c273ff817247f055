"""Verdicts in words, with their edits and savings: for the tables, and for a patch."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from doxtrend.pipeline.advice.codebase import Codebase, Include
from doxtrend.pipeline.advice.cuts.planner import Planner
from doxtrend.pipeline.advice.cuts.rules.rule import DECLARE, NARROW, UNKNOWN, Judgement
from doxtrend.pipeline.advice.effort import PAST_THE_LIMIT, PastTheLimitError
from doxtrend.pipeline.advice.need import Why
from doxtrend.pipeline.advice.survey import Prices, Survey
from doxtrend.pipeline.architecture.public_headers import find_public_headers
from doxtrend.pipeline.cpp.names import Declaration
from doxtrend.pipeline.model.graph import union
from doxtrend.pipeline.model.languages import is_source
from doxtrend.pipeline.text.wording import abridged, counted

REMOVE, INCLUDE, DECLARATION = "remove", "include", "declare"

_MOST_SYMBOLS = 12


class Edit(NamedTuple):
    path: str
    action: str
    text: str
    declaration: Declaration | None = None


class Advice(NamedTuple):
    judgement: Judgement
    reason: str
    symbols: list[str]
    net_bytes: int | None
    is_public: bool
    users_lose: list[str] | None
    edits: list[Edit]


class Advisor:
    def __init__(self, survey: Survey, public_headers: list[str]) -> None:
        self.unjudged = 0  # How many includes the limit on effort has left without a verdict.
        self.codebase = codebase = survey.facts.codebase
        self.planner, self._pricer = Planner(survey.facts), survey.pricer
        self._speller = Speller(codebase)
        public = find_public_headers(survey.release, public_headers)
        reaches = (self.planner.reach[codebase.index[path]].every for path in public)
        self._public = union(reaches)

    def advise_all(self, added_bytes: Prices) -> list[Advice]:
        """Returns advice in the includes' order. The costliest includes are judged first."""
        codebase = self.codebase
        prices = {(codebase.index[a], codebase.index[b]): n for (a, b), n in added_bytes.items()}
        found = {}
        with suppress(PastTheLimitError):
            for include in sorted(codebase.includes, key=lambda one: -prices.get(one[:2], 0)):
                found[include] = self.advise(include)
        return [found.get(include) or self._unjudged(include) for include in codebase.includes]

    def _unjudged(self, include: Include) -> Advice:
        self.unjudged += 1
        is_public = include.includer in self._public
        reason = f"{UNKNOWN}: {PAST_THE_LIMIT}"
        return Advice(Judgement(include, UNKNOWN), reason, [], None, is_public, None, [])

    def advise(self, include: Include) -> Advice:
        cut = self.planner.judge(include)
        is_public = include.includer in self._public
        symbols = list(dict.fromkeys(need.name for need in cut.needs))[:_MOST_SYMBOLS]
        if not cut.is_cut:
            reason = f"{cut.verdict}: {cut.reason or self._uses(cut)}"
            return Advice(cut, reason, symbols, None, is_public, None, [])
        net_bytes, lost = self._net_bytes(cut), self._lost_by_includer(cut)
        parts = [self._own_part(cut, symbols), *self._others(cut)]
        if net_bytes <= 0:
            parts.append("that saves nothing")
        if is_public and lost:
            parts.append(f"its users lose {abridged([self.codebase.shown(node) for node in lost])}")
        users_lose = [self.codebase.labels[node] for node in lost] if is_public else None
        reason = f"{cut.verdict}: {'; '.join(parts)}"
        return Advice(
            cut, reason, symbols, net_bytes, is_public, users_lose, list(self._edits(cut))
        )

    def _net_bytes(self, cut: Judgement) -> int:
        declared = {
            file: sum(len("".join(declaration_text(d).split())) for d in repair.declarations)
            for file, repair in cut.repairs.items()
            if repair.declarations
        }
        return self._pricer.net_bytes(cut.reach, declared)

    def _uses(self, cut: Judgement) -> str:
        first = next((need for need in cut.needs if need.why == Why.BASE), cut.needs[0])
        alike = (
            need.name
            for need in cut.needs
            if (need.why, need.dependent) == (first.why, first.dependent)
        )
        return first.explained(abridged(list(dict.fromkeys(alike))))

    def _own_part(self, cut: Judgement, symbols: list[str]) -> str:
        if cut.verdict not in (DECLARE, NARROW):
            return "uses nothing that only this brings"
        repair = cut.repairs[cut.include.includer]
        headers = abridged([self.codebase.shown(node) for node in repair.includes])
        if cut.verdict == NARROW:
            return f"uses only {abridged(symbols)}, from {headers}"
        uses = f"uses {abridged(symbols)} only by pointer or reference"
        return f"{uses}, so {headers} will do" if headers else uses

    def _others(self, cut: Judgement) -> Iterator[str]:
        others = {f: repair for f, repair in cut.repairs.items() if f != cut.include.includer}
        including = [file for file, repair in others.items() if repair.includes]
        if including:
            are_sources = all(is_source(self.codebase.labels[file]) for file in including)
            added = dict.fromkeys(
                self.codebase.shown(n) for f in including for n in others[f].includes
            )
            verb, pronoun = (
                ("includes", "itself") if len(including) == 1 else ("include", "themselves")
            )
            who = counted(len(including), "source" if are_sources else "file")
            yield f"{who} then {verb} {abridged(list(added))} {pronoun}"
        if declaring := sum(bool(repair.declarations) for repair in others.values()):
            yield f"{counted(declaring, 'other header')} must declare a class"

    def _lost_by_includer(self, cut: Judgement) -> list[int]:
        """Lists what the includer no longer reaches, with the included file first."""
        includer, included = cut.include[:2]
        before = self.planner.reach[includer]
        lost = before.every - cut.reach.get(includer, before).every
        return sorted(lost, key=lambda node: node != included)

    def _edits(self, cut: Judgement) -> Iterator[Edit]:
        labels, include = self.codebase.labels, cut.include
        yield Edit(
            labels[include.includer], REMOVE, directive(include.spelled or "", include.is_quoted)
        )
        for file, repair in sorted(cut.repairs.items()):
            for node in repair.includes:
                yield Edit(labels[file], INCLUDE, self._speller.include(file, node))
            for declared in repair.declarations:
                yield Edit(labels[file], DECLARATION, declaration_text(declared), declared)


def declaration_text(declared: Declaration) -> str:
    text = f"{declared.head} {declared.name};"
    for space in reversed(declared.scope.split("::") if declared.scope else []):
        inline, _, name = space.rpartition(" ")
        text = f"{inline} namespace {name} {{ {text} }}".lstrip()
    return text


def directive(spelled: str, is_quoted: bool | None) -> str:
    return f'#include "{spelled}"' if is_quoted else f"#include <{spelled}>"


class Speller:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._into: dict[int, list[Include]] = defaultdict(list)
        self._from: dict[int, list[Include]] = defaultdict(list)
        for include in codebase.includes:
            if include.spelled and include.included < codebase.files:
                self._into[include.included].append(include)
                self._from[include.includer].append(include)

    def include(self, file: int, node: int) -> str:
        labels = self._codebase.labels
        if node >= self._codebase.files:
            return directive(labels[node], is_quoted=False)
        folder, target = posixpath.dirname(labels[file]), labels[node]
        others = self._into[node]
        beside = [i for i in others if posixpath.dirname(labels[i.includer]) == folder]
        # As its own includes are, as its neighbours spell this one, or as any file could.
        own = [
            (target.removeprefix(root), include.is_quoted)
            for include in self._from[file]
            for root in [labels[include.included].removesuffix(include.spelled or "")]
            if posixpath.dirname(labels[include.included]) == posixpath.dirname(target)
            and target.startswith(root)
        ]
        anywhere = [i for i in others if not self._is_relative(i)]
        for spellings in (
            own,
            *([(i.spelled or "", i.is_quoted) for i in some] for some in (beside, anywhere)),
        ):
            if spellings:
                return directive(*Counter(spellings).most_common(1)[0][0])
        return directive(posixpath.relpath(target, folder or "."), is_quoted=True)

    def _is_relative(self, include: Include) -> bool:
        labels = self._codebase.labels
        beside = posixpath.join(posixpath.dirname(labels[include.includer]), include.spelled or "")
        return bool(include.is_quoted) and posixpath.normpath(beside) == labels[include.included]
