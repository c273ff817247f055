"""What would help a build most: precompiling, splitting a header, or cutting an include."""

from typing import NamedTuple

from doxtrend.pipeline.answers.cuts import best_cuts
from doxtrend.pipeline.answers.precompile import bytes_of_all_targets, precompiled_headers, shown
from doxtrend.pipeline.answers.splits import best_splits
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.model.languages import file_name
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.text.wording import counted
from doxtrend.pipeline.warehouse.database import Connection, Row


class Remedy(NamedTuple):
    command: str  # This command of doxtrend has the details.
    action: str
    saved_bytes: int
    build_bytes: int | None  # The saving is a share of these, if they are known.


class BestAdvice(NamedTuple):
    """In each list, what saves most comes first."""

    targets: list[Row]  # It has every target that gets a precompiled header.
    splits: list[Row]
    cuts: list[Row]

    @classmethod
    def of(cls, connection: Connection, facts: Row, limit: int) -> "BestAdvice":
        key = ReleaseKey(facts["project"], facts["release"])
        targets = [one for one in precompiled_headers(connection, key, None) if one["lines"]]
        return cls(targets, best_splits(connection, key, limit), best_cuts(connection, key, limit))


def remedies(connection: Connection, facts: Row, advice: BestAdvice) -> list[Remedy]:
    """Returns the best of each kind that has one, by what it saves. `facts` are the release's."""
    whole = whole_bytes(facts)
    found = [_precompiling(connection, facts, advice.targets)] if advice.targets else []
    for split in advice.splits[:1]:
        action = f"Split {file_name(split['path'])}, to free it of {_short(split)}"
        found.append(Remedy("splits", action, split["net_bytes"], whole))
    for cut in advice.cuts[:1]:
        action = f"Cut {_short(cut)} from {file_name(cut['includer'])}"
        found.append(Remedy("cuts", action, cut["net_bytes"], whole))
    return sorted(found, key=lambda remedy: -remedy.saved_bytes)


def _precompiling(connection: Connection, facts: Row, targets: list[Row]) -> Remedy:
    whole, best = bytes_of_all_targets(connection, facts), targets[0]
    action = f"Precompile {counted(len(best['lines']), 'header')} for {best['target']}"
    if len(targets) > 1:
        action = f"Precompile headers for {len(targets):,} targets"
    if guessed := sum(len(one["units"]) for one in targets if not one["is_named_by_the_build"]):
        action += f", if all {guessed:,} units get them"
    if any(one["existing"] for one in targets):
        action += " (against none: the build precompiles some already)"
    return Remedy("precompile", action, sum(one["saved_bytes"] for one in targets), whole)


def _short(include: Row) -> str:
    return shown(include) if include["is_external"] else file_name(include["included"])
