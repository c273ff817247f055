"""The verdict on each include of a release, and the edits of each cut, as rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import polars as pl

from doxtrend.pipeline.advice.cuts.advisor import Advice, Advisor
from doxtrend.pipeline.advice.cuts.planner import Planner
from doxtrend.pipeline.advice.cuts.rules.rule import UNKNOWN, UNUSED
from doxtrend.pipeline.advice.cuts.step import STEP
from doxtrend.pipeline.advice.effort import PAST_THE_LIMIT
from doxtrend.pipeline.advice.survey import Survey, obstacle_in, prices_for, survey_for
from doxtrend.pipeline.architecture.public_headers import find_public_headers
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.weights.profile import load_profile

_ENDS = ["includer", "included", "is_external"]


def judge_includes(job: Job) -> Made:
    survey = survey_for(job)
    if isinstance(survey, str):
        release = job.placed.load()
        left = len(release.tables["includes"]) if survey == PAST_THE_LIMIT else 0
        return Made(_all_unknown(job, release, survey), list(_findings(job, release, left)))
    advisor = Advisor(survey, job.placed.settings.public_headers)
    codebase, advice = advisor.codebase, advisor.advise_all(prices_for(job))
    cuts = _ranked(advice)
    ranks = {cut.judgement.include: rank for rank, cut in enumerate(cuts, start=1)}
    rows = [
        (
            *codebase.ends_of(include),
            one.judgement.verdict,
            one.symbols,
            one.net_bytes,
            ranks.get(include),
            one.is_public,
            one.reason,
            one.users_lose,
        )
        for include, one in zip(codebase.includes, advice, strict=True)
    ]
    edits = [(rank, *edit[:3]) for rank, cut in enumerate(cuts, start=1) for edit in cut.edits]
    tables = {
        "include_advice": STEP.tables["include_advice"].frame(rows),
        "advice_edits": STEP.tables["advice_edits"].frame(edits).unique(maintain_order=True),
        "unknown_verdicts": _unknown_verdicts(advice),
    }
    return Made(tables, list(_findings(job, survey.release, advisor.unjudged)))


def no_verdicts(job: Job) -> Made:
    return Made(_all_unknown(job, job.placed.load("files", "includes"), "the advice failed"))


def _ranked(advice: list[Advice]) -> list[Advice]:
    """Returns the cuts that save something, by saving and then by fewest edits."""
    saving = (one for one in advice if (one.net_bytes or 0) > 0)
    return sorted(
        saving, key=lambda a: (-(a.net_bytes or 0), len(a.edits), a.judgement.include[:2])
    )


def _unknown_verdicts(advice: list[Advice]) -> pl.DataFrame:
    """For each rule, how many includes it has left without a verdict, and its commonest reason."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for judgement in (one.judgement for one in advice if one.judgement.verdict == UNKNOWN):
        if judgement.rule:
            reasons[judgement.rule][judgement.reason] += 1
    rows = [(rule, one.total(), one.most_common(1)[0][0]) for rule, one in sorted(reasons.items())]
    return STEP.tables["unknown_verdicts"].frame(rows)


def _findings(job: Job, release: ScopedRelease, unjudged: int) -> Iterator[Diagnostic]:
    if unjudged:
        message = (
            f"The release is past the limit for advice, so {unjudged:,} of its"
            f" {len(release.tables['includes']):,} includes have no verdict. Narrow the project"
            " with `include`."
        )
        yield Diagnostic("advice_limit", None, message)
    for path, *fault in release.tables["scan_faults"].iter_rows():
        cause = Fault(*fault).recorded_in(job.faults)
        message = f"Its names are unknown, and so is the advice that needs them: {cause}."
        yield Diagnostic("advice_failed", path, message)


def _all_unknown(job: Job, release: ScopedRelease, cause: str) -> dict[str, pl.DataFrame]:
    public = find_public_headers(release, job.placed.settings.public_headers)
    rows: list[tuple[object, ...]] = [
        (*ends, UNKNOWN, [], None, None, ends[0] in public, f"{UNKNOWN}: {cause}", None)
        for ends in release.tables["includes"]["includer", "included", "is_external"].iter_rows()
    ]
    return {"include_advice": STEP.tables["include_advice"].frame(rows)}


def find_unused(job: Job) -> Made:
    """Finds the new includes that their own file does not use, for the gate."""
    assert job.previous
    release, had = job.placed.load(), job.previous.load("files", "includes").tables["includes"]
    new = set(release.tables["includes"].join(had, _ENDS, "anti").select(_ENDS).rows())
    if not new or obstacle_in(release):
        return Made({})
    planner = Planner(Survey.of(release, load_profile(job.placed.profile)).facts)
    rows = [
        (*ends, UNUSED, *[None] * 6)
        for include in planner.codebase.includes
        if (ends := planner.codebase.ends_of(include)) in new
        and planner.judge(include, is_local=True).verdict == UNUSED
    ]
    return Made({"include_advice": STEP.tables["include_advice"].frame(rows)})
