"""What each target can safely precompile, and what it would gain by that."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.builds.costs import Costs
from doxtrend.pipeline.advice.builds.plan import Line, Source
from doxtrend.pipeline.advice.builds.rules import settings_of
from doxtrend.pipeline.advice.builds.targets import Lines, Target, targets_of
from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.advice.precompile.step import STEP
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.advice.survey import Survey, survey_for
from doxtrend.pipeline.cpp.effects import is_about_warnings
from doxtrend.pipeline.cpp.names import Action, Kind, Use, is_feature_macro
from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.ingest.source.builds.layout import shown_path
from doxtrend.pipeline.model.graph import union
from doxtrend.pipeline.model.languages import is_precompiled_header
from doxtrend.pipeline.model.limits import MANY_UNWEIGHED
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.text.wording import abridged

_LEAST_GAIN, _LEAST_BYTES = 0.1, 200_000
_MOST_LINES = 60

_OF_THE_LIBRARY = ("_GLIBCXX_", "_LIBCPP_", "__STDC_")


class SafetyRules:
    """The rules by which a precompiled header is safe for a source without a trial build.

    Such a header has only standard headers, since any macro may change a library. The source must
    include each of them anyway, and none of its files may define or test what they do.
    """

    def __init__(self, facts: Facts) -> None:
        self._facts, self._codebase = facts, facts.codebase
        self._oddities = list(map(self._oddity_of, range(facts.codebase.files)))
        self._odd_files = BitMap(file for file, why in enumerate(self._oddities) if why)

    def objection(self, source: int, read: BitMap, lines: BitMap, *, is_cpp: bool) -> str | None:
        """Returns why a source must do without a header of these lines.

        It reads the nodes in `read`.
        """
        facts, foreign = self._facts, self._codebase.foreign
        if settings := settings_of(facts, source):
            return f"it sets {min(settings)} above an include"
        if lacking := lines - (facts.graph.reach[source].firm & read):
            return f"it does not read {facts.shown(lacking.min())} in every build"
        if not is_cpp and (libraries := read & foreign):  # In C++, all features are on anyway.
            return f"{facts.shown(libraries.min())} may set a feature macro"
        odd = read & self._odd_files
        return self._oddities[odd.min()] if odd else None

    def _oddity_of(self, file: int) -> str | None:
        codebase, shown, standard = self._codebase, self._facts.shown(file), standard_names()
        names = codebase.names.get(file)
        if names is None or not names.is_understood:
            return f"the code of {shown} is not all known"
        if names.pasted or names.linked:
            return f"{shown} has an include inside a block"
        for _, action, subject in codebase.events_in_force(file):
            if action == Action.PRAGMA and not is_about_warnings(subject):
                return f"{shown} has #pragma {subject}"
            for macro in subject.split() if action in (Action.DEFINE, Action.UNDEF) else ():
                if (
                    is_feature_macro(macro)
                    or macro.startswith(_OF_THE_LIBRARY)
                    or macro in standard
                ):
                    return f"{shown} sets {macro}, which a standard header may use"
        functions = (one for one in names.declarations if one.kind == Kind.FUNCTION)
        shared = names.of(Use.TESTED) | {one.name for one in functions if not one.scope}
        reach = self._facts.graph.reach[file].firm
        for name in sorted(shared & standard.keys()):
            # The order cannot matter if the file first includes a header with that name.
            providers = codebase.externals(standard[name].surely_in)
            if names.late_includes or name in names.of(Use.TESTED_EARLY) or not reach & providers:
                return f"{shown} has {name}, which a standard header has too"
        return None


class _Header(NamedTuple):
    savings: dict[Line, int]  # Each line has what it saves beyond those before it.
    skips: dict[Source, str]

    @property
    def gain(self) -> int:
        return sum(self.savings.values())


def plan_headers(job: Job) -> Made:
    survey = survey_for(job)
    if isinstance(survey, str):
        return Made({})
    lines, safety = Lines(survey), SafetyRules(survey.facts)
    rows: dict[str, list[Any]] = {stem: [] for stem in STEP.tables}
    # C and C++ cannot share a precompiled header, so the language that reads more gets it.
    sized = [(_bytes_of(survey, target), target) for target in targets_of(survey)]
    largest = {one[1].name: one for one in sorted(sized, key=lambda one: one[0])}
    for name, (size, target) in sorted(largest.items()):
        possible = lines.of([target])[:_MOST_LINES]
        costs, least = Costs(survey, [target], possible), max(_LEAST_GAIN * size, _LEAST_BYTES)
        obstacle = _obstacle(survey, target)
        best = _priced(target, costs, possible, target.skips)
        if not obstacle and best.gain < least:
            obstacle = _why_too_small(survey, target)
        if not obstacle:
            rows["precompile_candidates"] += _line_rows(target, best)
            safe = _safe_header(target, costs, list(best.savings), safety)
            if safe.gain < least:
                why = min(safe.skips.values(), default="a library may obey any macro")
                obstacle = f"a header could change the program ({why}), so try one with --verify"
            else:
                skips = [
                    (source.path, why, source.cmake_path) for source, why in safe.skips.items()
                ]
                skips += [(shown_path(p), "doxtrend has not read it", p) for p in target.unread]
                rows["precompile_advice"] += _line_rows(target, safe)
                rows["precompile_skips"] += ((name, path, why) for path, why, _ in sorted(skips))
                rows["precompile_odd_sources"] += ((name, *skip) for skip in skips)
        units = [source.path for source in target.reads]
        rows["precompile_targets"].append((name, target.is_cpp, units, size, obstacle))
    return Made(STEP.tables.frames(**rows))


def _bytes_of(survey: Survey, target: Target) -> int:
    return sum(survey.pricer.weigh(list(target.reads.values()), target.language))


def _obstacle(survey: Survey, target: Target) -> str | None:
    if not survey.release.facts.get("has_events"):
        return "an older doxtrend read it, and kept too little to tell what is safe"
    files = (survey.facts.codebase.labels[n] for n in union(target.reads.values()))
    has_one = target.loaded is not None or any(map(is_precompiled_header, files))
    return "it has a precompiled header already" if has_one else None


def _why_too_small(survey: Survey, target: Target) -> str:
    sized, reads = survey.sized, target.reads.values()
    unweighed = survey.facts.codebase.externals(sized.externals[sized.weighed :])
    if sum(read.intersect(unweighed) for read in reads) < MANY_UNWEIGHED * len(reads):
        return "it is too small to gain"
    names = abridged(list(map(survey.facts.shown, union(reads) & unweighed)))
    return f"its gain cannot be told, since no weight is known for {names}"


def _safe_header(target: Target, costs: Costs, lines: list[Line], safety: SafetyRules) -> _Header:
    """Builds a header of safe lines.

    A line stays if it saves more than is lost by the sources that must then skip the header.
    """
    best = _Header({}, {})
    for line in (one for one in lines if one.spelled in STANDARD_HEADERS):
        tried = [*best.savings, line]
        nodes = BitMap(one.node for one in tried)
        objections = {
            s: safety.objection(s.node, read, nodes, is_cpp=target.is_cpp)
            for s, read in target.reads.items()
        }
        skips = {source: why for source, why in objections.items() if why} | target.skips
        header = _priced(target, costs, tried, skips)
        if header.gain > best.gain:
            best = header
        elif not best.savings:
            best = _Header({}, best.skips or skips)
    return best


def _priced(target: Target, costs: Costs, lines: list[Line], skips: dict[Source, str]) -> _Header:
    jobs = [costs.job(target.name, [source]) for source in target.reads if source not in skips]
    return _Header(costs.savings(lines, costs.gains(jobs, [1] * len(jobs), 1)), skips)


def _line_rows(target: Target, header: _Header) -> Iterator[tuple[object, ...]]:
    for position, (line, saved) in enumerate(header.savings.items(), start=1):
        units = sum(line.node in read for read in target.reads.values())
        yield target.name, position, line.spelled, True, units, saved
