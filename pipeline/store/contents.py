"""What of the store belongs in the warehouse, and in which order."""

from dataclasses import dataclass
from itertools import groupby

from doxtrend.pipeline.diagnostics import Diagnostic
from doxtrend.pipeline.keys import ReleaseKey, digest
from doxtrend.pipeline.settings import Settings
from doxtrend.pipeline.sources.versions import in_order, is_taken
from doxtrend.pipeline.store.bundle import Bundle
from doxtrend.pipeline.store.releases import Inventory


@dataclass
class Contents:
    projects: dict[str, dict[str, Bundle]]  # Each project's releases, the oldest first.
    errors: list[tuple[ReleaseKey, Diagnostic]]

    def project_stamp(self, project: str) -> str:
        releases = [(name, bundle.token) for name, bundle in self.projects[project].items()]
        return digest(project, releases, [e for e in self.errors if e[0].project == project])

    @property
    def stamp(self) -> str:
        return digest([self.project_stamp(project) for project in self.projects], self.errors)


def select_contents(inventory: Inventory, settings: Settings) -> Contents:
    taken = sorted(k for k in inventory.keys if is_taken(k.release, settings.project(k.project)))
    projects = {}
    for project, keys in groupby((k for k in taken if k in inventory.stored), lambda k: k.project):
        names = in_order((key.release for key in keys), settings.project(project))
        projects[project] = {name: inventory.stored[ReleaseKey(project, name)] for name in names}
    errors = []
    for key in taken:
        if key in inventory.damaged:
            message = (
                f"Left out: {inventory.damaged[key]}. Restore that file or the release's source,"
                " or drop the release with `doxtrend forget`."
            )
            errors.append((key, Diagnostic("store_damaged", None, message)))
        if key in inventory.failures:
            kept = " What was stored before stays." if key in inventory.stored else ""
            message = f"Not read: {inventory.failures[key].message}.{kept}"
            errors.append((key, Diagnostic("release_failed", None, message)))
    return Contents(projects, errors)
