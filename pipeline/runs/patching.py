"""Planning a patch. The warehouse has the cuts, and only the store has the names behind them."""

from pathlib import Path

from doxtrend.pipeline.advice.advisor import Advisor, added_bytes_of
from doxtrend.pipeline.advice.patch import Patch, make_patch
from doxtrend.pipeline.advice.tables import is_too_large
from doxtrend.pipeline.analysis.metrics import analyse
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.history.timeline import placed_releases
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.profiles import read_profiles
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.store.selection import select
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.warehouse.published import read_overview
from doxtrend.pipeline.weights.profile import load_profile


def patch_for(home: Home, key: ReleaseKey, folder: Path, rank: int | None) -> Patch:
    if not folder.is_dir():
        raise UsageError(f"{folder} is no folder. --patch takes a checkout of {key}.")
    inventory = Store(home).inventory(verifies=lambda other: other == key)
    project = select(inventory, load_settings(home), read_profiles(home)).projects.get(key.project)
    overview = read_overview(home)
    built = overview.projects.get(key.project) if overview else None
    if (
        not project
        or key.release not in project.releases
        or (built and built.cache_key != project.cache_key)
    ):
        raise DoxtrendError("The store or the settings have changed. Do a `doxtrend run` first.")
    release = next(one for one in placed_releases(project) if one.key == key).load()
    profile = load_profile(project.profile)
    if is_too_large(release):
        raise DoxtrendError(f"{key} has more includes than the limit for advice.")
    prices = added_bytes_of(analyse(release, profile).tables.__getitem__)
    advisor = Advisor(release, prices, profile, project.settings.public_headers)
    return make_patch(advisor, release, folder, rank)
