"""The tables of advice for one release: what to cut, what to split, and what to precompile."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import polars as pl

from doxtrend.pipeline.advice.advisor import PAST_THE_LIMIT, Advice, Advisor, Prices
from doxtrend.pipeline.advice.judgement import UNKNOWN, UNUSED
from doxtrend.pipeline.advice.planner import Planner
from doxtrend.pipeline.advice.precompile.tables import no_precompile_tables, precompile_tables
from doxtrend.pipeline.advice.project import Project
from doxtrend.pipeline.advice.public import find_public_headers
from doxtrend.pipeline.advice.splitting import no_split_table, split_table
from doxtrend.pipeline.analysis.scope import ScopedRelease
from doxtrend.pipeline.analysis.sizes import SizedGraph
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.weights.profile import Profile

Tables = dict[str, pl.DataFrame]

MAX_INCLUDES = 150_000  # The names of more would take gigabytes.

_ADVICE = pl.Schema(
    {
        "includer": pl.String(),
        "included": pl.String(),
        "is_external": pl.Boolean(),
        "verdict": pl.String(),
        "symbols": pl.List(pl.String),
        "net_bytes": pl.Int64(),
        "rank": pl.Int64(),
        "is_public": pl.Boolean(),
        "reason": pl.String(),
        "users_lose": pl.List(pl.String),
    }
)
_UNKNOWN_VERDICTS = pl.Schema({"rule": pl.String, "includes": pl.Int64, "example": pl.String})
_EDITS = pl.Schema({"rank": pl.Int64, "path": pl.String, "action": pl.String, "text": pl.String})


def ranked(advice: list[Advice]) -> list[Advice]:
    """The cuts that save something, the best first. Of equal ones, that with fewer edits."""
    saving = (one for one in advice if (one.net_bytes or 0) > 0)
    return sorted(
        saving, key=lambda a: (-(a.net_bytes or 0), len(a.edits), a.judgement.include[:2])
    )


def advice_tables(
    release: ScopedRelease,
    prices: Prices | None,
    profile: Profile,
    public_headers: list[str],
    unit_targets: pl.DataFrame,
    faults: Path,
) -> tuple[Tables, list[Diagnostic]]:
    """`prices` is None for a release whose bytes are unknown. Tracebacks go to `faults`."""
    if release.tables["names"].is_empty() or prices is None:
        reason = f"{UNKNOWN}: the release has too few listings of its code"
        return all_unknown(release, public_headers, reason), []
    includes = len(release.tables["includes"])
    if is_too_large(release):
        return all_unknown(release, public_headers, PAST_THE_LIMIT), _limit_findings(
            includes, includes
        )
    advisor = Advisor(release, profile, public_headers)
    project, advice = advisor.project, advisor.advise_all(prices)
    cuts = ranked(advice)
    ranks = {cut.judgement.include: rank for rank, cut in enumerate(cuts, start=1)}
    rows = [
        (
            *project.ends_of(include),
            one.judgement.verdict,
            one.symbols,
            one.net_bytes,
            ranks.get(include),
            one.is_public,
            one.reason,
            one.users_lose,
        )
        for include, one in zip(project.includes, advice, strict=True)
    ]
    edits = [(rank, *edit[:3]) for rank, cut in enumerate(cuts, start=1) for edit in cut.edits]
    needed = [
        one.judgement.include for one in advice if one.judgement.needs and not one.judgement.is_cut
    ]
    added = {include: prices.get(project.nodes_of(include), 0) for include in needed}
    dearest = sorted(filter(added.__getitem__, needed), key=lambda include: -added[include])
    facts, pricer = advisor.planner.facts, advisor.pricer
    tables = {
        "include_advice": pl.DataFrame(rows, _ADVICE, orient="row"),
        "advice_edits": pl.DataFrame(edits, _EDITS, orient="row").unique(maintain_order=True),
        "unknown_verdicts": _unknown_verdicts(advice),
        "split_advice": no_split_table(),
        **no_precompile_tables(),
    }
    findings = _limit_findings(advisor.unjudged, includes)
    further: dict[str, Callable[[], Tables]] = {
        "split": lambda: {"split_advice": split_table(facts, pricer, dearest)},
        "precompile": lambda: precompile_tables(
            facts, release, advisor.sized, pricer, unit_targets
        ),
    }
    for verb, make in further.items():
        try:
            tables |= make()
        except BaseException as error:  # One kind of advice that fails takes no other with it.
            cause = Fault.of(error).recorded_in(faults)
            message = f"What to {verb} is unknown: {cause}. The other advice is whole."
            findings.append(Diagnostic("advice_failed", None, message))
    return tables, findings


def _unknown_verdicts(advice: list[Advice]) -> pl.DataFrame:
    """For each rule, how many includes it has left without a verdict, and its commonest reason."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for judgement in (one.judgement for one in advice if one.judgement.verdict == UNKNOWN):
        if judgement.rule:
            reasons[judgement.rule][judgement.reason] += 1
    rows = [(rule, one.total(), one.most_common(1)[0][0]) for rule, one in sorted(reasons.items())]
    return pl.DataFrame(rows, _UNKNOWN_VERDICTS, orient="row")


def unused_among(
    includes: set[tuple[str, str, bool]], release: ScopedRelease, profile: Profile
) -> set[tuple[str, str, bool]]:
    """Those that their own file does not use, whatever the files above it may need of them."""
    if is_too_large(release):
        return set()
    project = Project(release)
    planner = Planner(project, SizedGraph(release, profile).is_c.tolist())
    named = {project.ends_of(include): include for include in project.includes}
    return {
        ends for ends in includes if planner.judge(named[ends], is_local=True).verdict == UNUSED
    }


def is_too_large(release: ScopedRelease) -> bool:
    return len(release.tables["includes"]) > MAX_INCLUDES


def _limit_findings(left: int, includes: int) -> list[Diagnostic]:
    message = (
        f"The release is past the limit for advice, so {left:,} of its {includes:,} includes"
        " have no verdict. Narrow the project with `include`."
    )
    return [Diagnostic("advice_limit", None, message)] if left else []


def all_unknown(release: ScopedRelease, public_headers: list[str], reason: str) -> Tables:
    public = find_public_headers(release, public_headers)
    known = release.tables["includes"].with_columns(
        verdict=pl.lit(UNKNOWN),
        symbols=pl.lit([], pl.List(pl.String)),
        is_public=pl.col("includer").is_in(list(public)),
        reason=pl.lit(reason),
    )
    advice = known.select(
        n if n in known else pl.lit(None, kind).alias(n) for n, kind in _ADVICE.items()
    )
    others = {"advice_edits": _EDITS.to_frame(), "split_advice": no_split_table()}
    others["unknown_verdicts"] = _UNKNOWN_VERDICTS.to_frame()
    return {"include_advice": advice, **others, **no_precompile_tables()}
