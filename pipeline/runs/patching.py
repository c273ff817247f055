"""The patch for a published release: its candidates from the warehouse, the rest from the store."""

from collections.abc import Callable, Collection
from pathlib import Path

from doxtrend.pipeline.advice.advisor import Advisor
from doxtrend.pipeline.advice.checkout import Checkout
from doxtrend.pipeline.advice.patch import Candidate, Patch, plan_patch
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.history.measure import Placed
from doxtrend.pipeline.history.timeline import placed_releases
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.profiles import read_profiles
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.store.selection import select
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.warehouse.published import read_overview
from doxtrend.pipeline.weights.profile import load_profile


def published_release(home: Home, key: ReleaseKey) -> Placed:
    """Returns the stored release, if the warehouse still shows it as it is."""
    inventory = Store(home).inventory(verifies=lambda other: other == key)
    project = select(inventory, load_settings(home), read_profiles(home)).projects.get(key.project)
    overview = read_overview(home)
    built = overview.projects.get(key.project) if overview else None
    is_stored = project and key.release in project.releases
    if not project or not is_stored or not built or built.code_key != project.code_key:
        raise DoxtrendError("The store or the settings have changed. Do a `doxtrend run` first.")
    return next(one for one in placed_releases(project) if one.key == key)


def patch_planner(
    home: Home, key: ReleaseKey, folder: Path, candidates: list[Candidate], fewest_bytes: int
) -> Callable[[Collection[Candidate]], Patch]:
    """Returns a function that plans the patch without the candidates that it is given."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is no folder. --patch takes a checkout of {key}.")
    placed = published_release(home, key)
    release = placed.load()
    checkout = Checkout(folder, release)
    advisor = Advisor(release, load_profile(placed.profile), placed.settings.public_headers)

    def plan(left_out: Collection[Candidate]) -> Patch:
        wanted = (candidate for candidate in candidates if candidate not in left_out)
        return plan_patch(advisor, checkout, wanted, fewest_bytes)

    return plan
