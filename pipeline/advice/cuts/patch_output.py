"""Printing the patch of `doxtrend cuts`, and what the compiler has said of it."""

import json
from collections.abc import Callable, Collection
from pathlib import Path

from doxtrend.pipeline.advice.cuts.advisor import Advisor
from doxtrend.pipeline.advice.cuts.patch import Candidate, Patch, plan_patch
from doxtrend.pipeline.advice.cuts.trials import Proof, verify
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.path_patterns import covering
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.database.releases import published_release
from doxtrend.pipeline.ingest.checkout import Checkout
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.workers import cores_for
from doxtrend.pipeline.terminal.output import say, say_notes, with_share, write_bytes
from doxtrend.pipeline.terminal.progress import progress_bar
from doxtrend.pipeline.text.wording import counted
from doxtrend.pipeline.weights.profile import load_profile

_MOST_BROKEN_NAMED = 5


def write_patch(
    home: Home,
    key: ReleaseKey,
    folder: Path,
    cuts: list[Row],
    fewest_bytes: int,
    build_bytes: int | None,
    databases: list[Path],
) -> int:
    """Prints the patch, and returns the exit status. Any `databases` must prove each cut."""
    candidates = [Candidate(*(cut[name] for name in Candidate._fields)) for cut in cuts]
    plan, proof = patch_planner(home, key, folder, candidates, fewest_bytes), None
    if databases:
        with progress_bar("Compiling") as advance:
            proof = verify(plan, databases, cores_for(load_settings(home).jobs), advance)
    patch = proof.patch if proof else plan(())
    say_notes(patch.notes)
    write_bytes(patch.diff)
    is_refused = bool(proof and (proof.dropped or proof.unproved))
    if not patch.cuts and not is_refused:
        say("No cut fits the checkout, so the patch is empty.")
        return 1
    if proof:
        _say_what_is_left_out(proof)
    say(_summary(patch, build_bytes) if patch.cuts else "No cut is proved, so the patch is empty.")
    if proof:
        say(_measurements(proof))
    if proof and proof.unbuilt:
        patterns = json.dumps(covering(proof.unbuilt, proof.built), ensure_ascii=False)
        say(
            "No build compiles some files that the cuts reach. Give --compile-commands for one that"
            f" does, or leave them out with exclude = {patterns} in the settings, and run again."
        )
    return 0


def _summary(patch: Patch, build_bytes: int | None) -> str:
    saving = with_share(f"{patch.net_bytes:,} bytes", patch.net_bytes, build_bytes)
    summary = f"The patch has {counted(len(patch.cuts), 'cut')}, and saves {saving}."
    if public := sum(cut.advice.is_public for cut in patch.cuts):
        return f"{summary} {public} in public headers can break their users."
    return summary


def _say_what_is_left_out(proof: Proof) -> None:
    for name, error in sorted(proof.broken.items())[:_MOST_BROKEN_NAMED]:
        say(f"Note: {name} proves nothing, since it fails without the patch: {error}")
    if (more := len(proof.broken) - _MOST_BROKEN_NAMED) > 0:
        say(f"Note: the same holds for {counted(more, 'further unit')}.")
    for candidate, reason in proof.unproved.items():
        say(f"{candidate} is unproved: {reason}.")
    for candidate, reason in proof.dropped.items():
        say(f"{candidate} is dropped: {reason}")


def _measurements(proof: Proof) -> str:
    counts = (
        f"Verified: {counted(len(proof.patch.cuts), 'cut')} kept, {len(proof.dropped)} dropped,"
        f" {len(proof.unproved)} unproved."
    )
    if not proof.measured:
        return counts
    units, (old_bytes, new_bytes), (old_seconds, new_seconds) = proof.measured
    return (
        f"{counts} Measured on {counted(units, 'unit')}: {old_bytes:,} bytes before and"
        f" {new_bytes:,} after, and {old_seconds:.1f} s of CPU time before"
        f" and {new_seconds:.1f} s after."
    )


def patch_planner(
    home: Home, key: ReleaseKey, folder: Path, candidates: list[Candidate], fewest_bytes: int
) -> Callable[[Collection[Candidate]], Patch]:
    """Returns a function that plans the patch without the candidates that it is given."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is no folder. --patch takes a checkout of {key}.")
    placed = published_release(home, key)
    release = placed.load()
    checkout = Checkout(folder, release)

    def plan(left_out: Collection[Candidate]) -> Patch:
        wanted = (candidate for candidate in candidates if candidate not in left_out)
        survey = Survey.of(release, load_profile(placed.profile))
        advisor = Advisor(survey, placed.settings.public_headers)
        return plan_patch(advisor, checkout, wanted, fewest_bytes)

    return plan
