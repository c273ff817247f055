"""What `unity` and `speedup` share: their flags, and a plan as text and as data."""

from typing import get_args

import click

from doxtrend.pipeline.advice.builds.plan import Aim, Plan, Source, TargetPlan
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.system.collecting import grouped
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import show
from doxtrend.pipeline.text.wording import abridged, counted

_MOST_NAMED, _MOST_REASONS = 10, 3

aim_option = click.option(
    "--for",
    "aim",
    type=click.Choice(get_args(Aim)),
    default="edits",
    show_default=True,
    help="Make the recent commits cheapest to rebuild, or the clean build.",
)


def in_short(plan: Plan) -> str:
    groups = [members for target in plan.changes for members in target.members().values()]
    headers = sum(bool(target.header) for target in plan.changes)
    parts = []
    if groups:
        parts.append(f"{sum(map(len, groups)):,} sources in {counted(len(groups), 'group')}")
    if headers:
        parts.append(f"a precompiled header for {counted(headers, 'target')}")
    return ", and ".join(parts) or "no change"


def what_for(plan: Plan) -> str:
    aim = "edits" if plan.aim == "edits" else "clean builds"
    return f"for {aim} on {counted(plan.cores, 'core')}"


def show_plan(plan: Plan) -> None:
    for target in (one for one in plan.targets if len(one.sources) > 1 or one.header):
        show()
        show(f"{target.name} ({counted(len(target.sources), 'source')})")
        if target.header:
            whose = "Shared precompiled header" if target.pool else "Precompiled header"
            show(f"  {whose}: {abridged(_lines_of(target), _MOST_NAMED)}")
        for number, members in target.members().items():
            show(f"  Group {number}: {', '.join(source.path for source in members)}")
        for one in _listed(target.alone)[:_MOST_NAMED]:
            show(f"  Alone: {one['path']}, since {one['reason']}.")
        if (rest := len(target.alone) - _MOST_NAMED) > 0:
            show(f"  And {rest:,} more alone, which --format json lists.")


def show_why_alone(plan: Plan) -> None:
    """Shows why most sources are in no group, so that a user can fix the commonest clash."""
    with_others = (target for target in plan.targets if len(target.sources) > 1)
    alone = {source.path: why for target in with_others for source, why in target.alone.items()}
    if not alone:
        return
    by_cause = grouped((reason.rpartition(": ")[2], path) for path, reason in sorted(alone.items()))
    show()
    show(f"What keeps {counted(len(alone), 'source')} out of the groups, the commonest first:")
    for first, *others in sorted(by_cause.values(), key=len, reverse=True)[:_MOST_REASONS]:
        more = f" and {len(others):,} more" if others else ""
        show(f"  {first}{more}: {alone[first]}.")


def as_data(target: TargetPlan) -> Row:
    return {
        "target": target.name,
        "language": "c++" if target.is_cpp else "c",
        "groups": [
            {"unity_group": number, "paths": [source.path for source in members]}
            for number, members in target.members().items()
        ],
        "alone": _listed(target.alone),
        "precompiled": _lines_of(target),
        "shared_header": target.pool,
        "skips": _listed(target.skips) if target.header else [],
    }


def _lines_of(target: TargetPlan) -> list[str]:
    return [f"<{line.spelled}>" for line in target.header]


def _listed(reasons: dict[Source, str]) -> list[Row]:
    return [{"path": source.path, "reason": reason} for source, reason in sorted(reasons.items())]


def cores_option(default: str) -> options.Decorator:
    meaning = f"Those of the machine that will build. Default: {default}."
    return click.option("--cores", metavar="N", type=options.POSITIVE, help=meaning)
