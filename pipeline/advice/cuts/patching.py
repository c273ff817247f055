"""The patch for a published release: its candidates from the warehouse, the rest from the store."""

from collections.abc import Callable, Collection
from pathlib import Path

from doxtrend.pipeline.advice.cuts.advisor import Advisor
from doxtrend.pipeline.advice.cuts.patch import Candidate, Patch, plan_patch
from doxtrend.pipeline.advice.survey import Survey
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.releases import published_release
from doxtrend.pipeline.ingest.checkout import Checkout
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.weights.profile import load_profile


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
