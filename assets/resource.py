"""The home as a resource, with the run config that forces a refresh or adds a source."""

from collections.abc import Iterator
from contextlib import closing

import dagster as dg

from doxtrend.assets.session import Session
from doxtrend.assets.specs import LOADER
from doxtrend.assets.table_loader import TableLoader
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.refresh import Refresh

RESOURCE = "doxtrend_home"

_FLAGS = {
    "force": "Read the chosen releases again, accept a poorer copy, and build all from nothing.",
    "from_source": "The source is code, and not Doxygen's output.",
}
_TEXTS = {
    "source": "A folder, archive, git repository or URL to record and read. No credentials."
    " A relative path starts at the home.",
    "project": "The project to add the source to, or without a source the one to read again.",
    "release": "Names a single release.",
    "ref": "The git branch, tag or other revision to read.",
    "tags": "A glob: a release for each git tag that matches.",
    "every": "day, week or month: a release for each period in which the source has changed.",
    "subfolder": "Where in the source to look.",
    "compile_commands": "With from_source: the path of the build's compile_commands.json.",
}
_NUMBERS = {"last": "Takes only so many of those tags or periods, the newest."}


def build_resources(home: Home, started: Refresh | None = None) -> dict[str, object]:
    """The command line has `started` its refresh already. Any other run plans its own."""
    flags = {n: dg.Field(bool, default_value=False, description=d) for n, d in _FLAGS.items()}
    texts = {n: dg.Field(str, is_required=False, description=d) for n, d in _TEXTS.items()}

    numbers = {n: dg.Field(int, is_required=False, description=d) for n, d in _NUMBERS.items()}

    @dg.resource(
        flags | texts | numbers, f"The home in {home.root}: settings, store and warehouse."
    )
    def doxtrend_home(context: dg.InitResourceContext) -> Iterator[Session]:
        with closing(Session(home, dict(context.resource_config), started)) as session:
            yield session

    return {RESOURCE: doxtrend_home, LOADER: TableLoader(home)}
