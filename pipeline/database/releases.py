"""The stored release behind one that the warehouse shows."""

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.database.published import read_overview
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.placed import Placed, placed_releases
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.store.selection import read_profiles, select
from doxtrend.pipeline.system.errors import DoxtrendError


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
