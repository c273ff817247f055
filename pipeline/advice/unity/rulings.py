"""Giving each batch what the rules say of its sources."""

from pyroaring import BitMap

from doxtrend.pipeline.advice.unity.batches import Batch
from doxtrend.pipeline.advice.unity.doubts import Doubts
from doxtrend.pipeline.advice.unity.evidence import Evidence, StartUp
from doxtrend.pipeline.advice.unity.judging import Judge, Shown, Verdicts


def rule_on(batches: list[Batch], judge: Judge, evidence: Evidence | None) -> Doubts | None:
    """With the evidence of a build, the batches get only what no proof can settle.

    The result then has all that the rules say without it.
    """
    doubts = evidence and Doubts(evidence)
    quiet = _quiet_sources(batches, evidence) if evidence else BitMap()
    for batch in batches:
        name, is_cpp = batch.plan.name, batch.plan.is_cpp
        free = [unit for unit in batch.units if unit not in batch.alone]
        if len(free) < 2:
            batch.alone |= dict.fromkeys(free, "its target has no other source to join")
            continue
        verdicts = judge.verdicts(name, free, is_cpp=is_cpp)
        if doubts:
            _note(doubts, batch, verdicts)
            is_whole = name in doubts.evidence.linked_whole
            shown = Shown(quiet, is_whole, doubts.evidence.is_compared_whole)
            verdicts = judge.verdicts(name, free, shown, is_cpp=is_cpp)
            if name not in doubts.evidence.reordered:
                batch.running = _running_first(batch, batches)
        batch.alone |= {unit: one.reason for unit, one in verdicts.alone.items()}
        batch.in_order = {unit: one.reason for unit, one in verdicts.in_order.items()}
        batch.apart = {
            unit: {other: one.reason for other, one in rivals.items()}
            for unit, rivals in verdicts.apart.items()
        }
    return doubts


def _quiet_sources(batches: list[Batch], evidence: Evidence) -> BitMap:
    return BitMap(
        unit
        for batch in batches
        for unit, source in batch.sources.items()
        if not evidence.start_up.get(source.cmake_path, StartUp.USED).matters
    )


def _running_first(batch: Batch, batches: list[Batch]) -> list[int]:
    """The sources with code at start-up, unless the target has such code in another language."""
    others = (one for one in batches if one.plan.name == batch.plan.name and one is not batch)
    if any(source.starts_up or source.prepares for one in others for source in one.plan.sources):
        return []
    return [unit for unit, source in batch.sources.items() if source.starts_up or source.prepares]


def _note(doubts: Doubts, batch: Batch, verdicts: Verdicts) -> None:
    paths = {unit: source.path for unit, source in batch.sources.items()}
    doubts.alone.update(paths[unit] for unit in verdicts.alone)
    doubts.starting.update(paths[u] for u, one in verdicts.alone.items() if one.is_of_start_up)
    for unit, rivals in verdicts.apart.items():
        doubts.apart[paths[unit]].update(paths[other] for other in rivals)
