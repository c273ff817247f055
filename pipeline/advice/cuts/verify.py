"""Planning a patch again and again, until the compiler has proved every cut that is left."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from doxtrend.pipeline.advice.cuts.patch import Candidate, Cut, Patch
from doxtrend.pipeline.advice.cuts.trials import Measurement, Texts, Trials
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.terminal.progress import Advance
from doxtrend.pipeline.text.wording import abridged
from doxtrend.pipeline.toolchain.command_copy import CommandCopy
from doxtrend.pipeline.toolchain.cores import Cores
from doxtrend.pipeline.toolchain.sandbox import new_sandbox
from doxtrend.pipeline.verify.culprit import first_to_blame


@dataclass
class Proof:
    patch: Patch
    dropped: dict[Candidate, str] = field(default_factory=dict)  # The compiler refuses these.
    unproved: dict[Candidate, str] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # These units fail without the patch.
    unbuilt: set[str] = field(default_factory=set)  # These files have left a cut unproved.
    built: set[str] = field(default_factory=set)  # The commands compile or read these.
    measured: Measurement | None = None


def verify(
    plan: Callable[[Collection[Candidate]], Patch],
    databases: Sequence[Path],
    cores: int,
    advance: Advance,
) -> Proof:
    """`plan` makes the patch without the given cuts. `databases` are compile_commands.json."""
    proof = Proof(plan(()))
    with new_sandbox() as sandbox:
        copy = CommandCopy(sandbox, proof.patch.checkout.folder, databases)
        trials = Trials(copy, Cores(cores, advance))
        while proof.patch.cuts and not proof.measured:
            left_out = len(proof.dropped) + len(proof.unproved)
            _try(proof, trials)
            if len(proof.dropped) + len(proof.unproved) > left_out:
                proof.patch = plan({*proof.dropped, *proof.unproved})
    proof.broken = {unit.name: error for unit, error in trials.broken.items()}
    if trials.has_no_sound_unit:
        name, error = min(proof.broken.items())
        raise DoxtrendError(f"Nothing can be proved: no unit compiles as it is. {name}: {error}")
    return proof


def _try(proof: Proof, trials: Trials) -> None:
    """Proves the patch, or else marks a cut as dropped or a unit as broken for the next try."""
    patch = proof.patch
    texts = _texts(patch, patch.cuts)
    in_the_build = trials.survey(texts)
    proof.built |= {patch.checkout.path_of(name) for name in in_the_build | trials.sources}
    for cut in patch.cuts:
        # What a build has generated elsewhere is no file of the checkout.
        checkout = patch.checkout
        reached = {path: checkout.real_name(path) for path in filter(checkout.has, cut.reached)}
        if outside := {path: name for path, name in reached.items() if name not in in_the_build}:
            names = abridged(list(outside.values()))
            proof.unproved[cut.candidate] = f"no working command compiles {names}"
            proof.unbuilt.update(outside)
    if any(cut.candidate in proof.unproved for cut in patch.cuts):
        return
    if not trials.compile_before(texts):
        return
    if not (check := trials.first_failure(texts)):
        proof.measured = trials.measure(texts)
    elif not trials.is_excused(check):
        cut, problem = first_to_blame(
            patch.cuts, lambda cuts: trials.problem(check, _texts(patch, cuts))
        )
        proof.dropped[cut.candidate] = problem


def _texts(patch: Patch, cuts: list[Cut]) -> Texts:
    edited = patch.edited_by(cuts)
    return {patch.checkout.real_name(p): file.text_with_old_numbers for p, file in edited.items()}
