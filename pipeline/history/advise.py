"""The advice of one release. It is a step of its own, so that its failure takes nothing else."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.advice.advisor import Prices
from doxtrend.pipeline.advice.judgement import UNKNOWN, UNUSED
from doxtrend.pipeline.advice.tables import advice_tables, all_unknown, unused_among
from doxtrend.pipeline.history.measure import Placed, keyed
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.graph import EXTERNAL
from doxtrend.pipeline.model.release import diagnostics_table
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.weights.profile import load_profile


class AdviceJob(NamedTuple):
    placed: Placed
    measured: TableFolder
    faults: Path  # The folder for tracebacks.


def advise(job: AdviceJob) -> PackedTables:
    placed, release = job.placed, job.placed.load()
    has_bytes = job.measured.facts["build_bytes"] is not None
    prices = _prices(job.measured) if has_bytes else None
    profile, public_headers = load_profile(placed.profile), placed.settings.public_headers
    targets = job.measured.read("unit_targets")
    tables, findings = advice_tables(release, prices, profile, public_headers, targets, job.faults)
    for path, *fault in release.tables["scan_faults"].iter_rows():
        cause = Fault(*fault).recorded_in(job.faults)
        message = f"Its names are unknown, and so is the advice that needs them: {cause}."
        findings.append(Diagnostic("advice_failed", path, message))
    return _packed(placed, tables, findings)


def _prices(measured: TableFolder) -> Prices:
    columns = ("includer", "included", "added_bytes")
    return {
        (includer, mark + included): price or 0
        for name, mark in (("include_costs", ""), ("external_costs", EXTERNAL))
        for includer, included, price in measured.read(name, *columns).rows()
    }


def find_unused(baseline: Placed, job: AdviceJob) -> PackedTables:
    """A gate's advice: only whether the includer uses each include that the baseline lacks."""
    placed, ends = job.placed, ["includer", "included", "is_external"]
    is_baseline = placed.key == baseline.key
    release = placed.load("files", "includes") if is_baseline else placed.load()
    tables = all_unknown(release, placed.settings.public_headers, UNKNOWN)
    if not is_baseline and len(release.tables["names"]):
        had = baseline.load("files", "includes").tables["includes"]
        new = set(release.tables["includes"].join(had, ends, "anti").select(ends).rows())
        unused = unused_among(new, release, load_profile(placed.profile)) if new else set()
        verdicts = [
            UNUSED if row in unused else UNKNOWN for row in tables["include_advice"][ends].rows()
        ]
        tables["include_advice"] = tables["include_advice"].with_columns(
            verdict=pl.Series(verdicts, dtype=pl.String)
        )
    return _packed(placed, tables, [])


def failed_advice(placed: Placed, cause: str) -> PackedTables:
    """What stands in for the advice of a release: every verdict is unknown."""
    release, reason = placed.load("files", "includes"), f"{UNKNOWN}: the advice failed"
    tables = all_unknown(release, placed.settings.public_headers, reason)
    message = (
        f"No include has a verdict: {cause}. All other figures are whole, and `doxtrend run"
        " --force` tries again."
    )
    return _packed(placed, tables, [Diagnostic("advice_failed", None, message)])


def _packed(
    placed: Placed, tables: dict[str, pl.DataFrame], findings: list[Diagnostic]
) -> PackedTables:
    with_findings = tables | {"advice_diagnostics": diagnostics_table(findings)}
    return PackedTables.of(keyed(placed.key, with_findings), {})
