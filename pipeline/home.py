"""Where things live in the home folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from doxtrend.pipeline.errors import UsageError

if TYPE_CHECKING:
    from filelock import BaseFileLock

HOME_VARIABLE = "DOXTREND_HOME"


class Home(NamedTuple):
    root: Path

    @classmethod
    def locate(cls, given: str | os.PathLike[str] | None = None) -> "Home":
        root = Path(given or os.environ.get(HOME_VARIABLE) or "doxtrend-data")
        root = root.expanduser().resolve()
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
    def state(self) -> Path:
        return self.root / "state"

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
        return self.root / "dagster"

    def lock(self, name: str = "write") -> "BaseFileLock":
        """A lock that the system frees when its holder dies. One thread may take it twice."""
        from filelock import FileLock  # Not at the top: queries take no lock, and start fast.

        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / f"{name}.lock", is_singleton=True)
