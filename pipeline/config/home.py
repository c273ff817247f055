"""Where things live in the home folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from doxtrend.pipeline.system.disk import make_folder
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path

if TYPE_CHECKING:
    from filelock import BaseFileLock

HOME_VARIABLE = "DOXTREND_HOME"
DAGSTER_MARK = "made-by-doxtrend"


class Home(NamedTuple):
    root: Path

    @classmethod
    def locate(cls, given: str | os.PathLike[str] | None = None) -> "Home":
        location = os.fspath(given or os.environ.get(HOME_VARIABLE) or "doxtrend-data")
        root = Path(os.path.realpath(local_path(location, Path())))
        if root.exists() and not root.is_dir():
            raise UsageError(f"The home {root} is a file. --home takes a folder.")
        return cls(root)

    @property
    def settings(self) -> Path:
        return self.root / "doxtrend.toml"

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def scans(self) -> Path:
        return self.cache / "scans"

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def faults(self) -> Path:
        return self.state / "faults"

    @property
    def mirrors(self) -> Path:
        return self.root / "mirrors"

    @property
    def builds(self) -> Path:
        return self.root / "builds"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def dagster(self) -> Path:
        """The Dagster instance. In a working folder, dagster/ may be somebody's code."""
        usual, other = self.root / "dagster", self.root / "doxtrend-dagster"
        # An instance without the mark is doxtrend's too if it took a lock to open that.
        is_instance = (usual / "history").is_dir() and (self.root / "locks/dagster.lock").exists()
        is_free = not usual.exists() or (usual.is_dir() and not any(usual.iterdir()))
        is_marked = (usual / DAGSTER_MARK).exists()
        return usual if not other.exists() and (is_marked or is_instance or is_free) else other

    @property
    def profiles(self) -> Path:
        return self.store / "profiles"

    def lock(self, name: str = "write") -> "BaseFileLock":
        """Returns a lock that is freed when its holder dies. A thread may take it twice."""
        from filelock import FileLock  # Not at the top: queries take no lock, and start fast.

        make_folder(self.lock_path(name).parent)
        return FileLock(self.lock_path(name), is_singleton=True)

    def lock_path(self, name: str = "write") -> Path:
        return self.root / "locks" / f"{name}.lock"
