"""Cuts that go together, and their unified diff for a checkout. No file is changed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from doxtrend.pipeline.advice.cuts.advisor import Advice, Advisor, Edit
from doxtrend.pipeline.advice.cuts.editing import EditedFile
from doxtrend.pipeline.ingest.checkout import Checkout


class Candidate(NamedTuple):
    """A row of include_advice. One without a rank may save something after other cuts."""

    rank: int | None
    includer: str
    included: str
    is_external: bool

    def __str__(self) -> str:
        name = f"<{self.included}>" if self.is_external else self.included
        return f"{f'Cut {self.rank}' if self.rank else 'A cut'} ({name} in {self.includer})"


class Cut(NamedTuple):
    candidate: Candidate
    advice: Advice
    reached: list[str]  # These files are or reach one that it edits.


@dataclass
class Patch:
    checkout: Checkout
    cuts: list[Cut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def net_bytes(self) -> int:
        return sum(cut.advice.net_bytes or 0 for cut in self.cuts)

    @property
    def diff(self) -> bytes:
        return b"".join(
            file.diff(self.checkout.real_name(path))
            for path, file in self.edited_by(self.cuts).items()
        )

    def edited_by(self, cuts: Iterable[Cut]) -> dict[str, EditedFile]:
        """Returns the files that these cuts edit, under their paths in the release."""
        edits: dict[str, list[Edit]] = defaultdict(list)
        for edit in (edit for cut in cuts for edit in cut.advice.edits):
            edits[edit.path].append(edit)
        return {
            path: EditedFile(path, self.checkout.read(path), of_file)
            for path, of_file in sorted(edits.items())
        }


def plan_patch(
    advisor: Advisor, checkout: Checkout, candidates: Iterable[Candidate], fewest_bytes: int
) -> Patch:
    """Plans the cuts in turn. Each is judged again, and must still save `fewest_bytes`.

    The cuts stay in the graph of the advisor.
    """
    patch, codebase, planner = Patch(checkout), advisor.codebase, advisor.planner
    includes = {codebase.ends_of(include): include for include in codebase.includes}
    for candidate in candidates:
        include = includes[candidate[1:]]
        advice = advisor.advise(include)
        if (advice.net_bytes or 0) < fewest_bytes:
            continue
        paths = dict.fromkeys(edit.path for edit in advice.edits)
        if unfit := next((path for path in paths if checkout.problem(path)), None):
            problem = f"{checkout.name(unfit)} {checkout.problem(unfit)}"
            patch.notes.append(f"{candidate} is left out: {problem}.")
            continue
        reached = sorted(codebase.labels[file] for file in planner.graph.above(include.includer))
        planner.apply(advice.judgement)
        patch.cuts.append(Cut(candidate, advice, reached))
    return patch
