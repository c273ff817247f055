"""The home as a resource, with the run config that forces a refresh or adds a source."""

from collections.abc import Iterator
from contextlib import ExitStack

import dagster as dg

from doxtrend.assets.session import Session
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.runs.refresh import Refresh

RESOURCE = "doxtrend_home"

_FLAGS = {
    "force": "Read the chosen releases again, accept a poorer copy, and build all from nothing.",
    "from_source": "The source is code, and doxtrend runs Doxygen on it.",
}
_TEXTS = {
    "source": "A folder, archive, git repository or URL to record and read. No credentials.",
    "project": "The project to add the source to. Default: named after the source.",
    "release": "Names a single release.",
    "ref": "The git branch or tag to read.",
    "tags": "A glob: a release for each git tag that matches.",
    "subfolder": "Where in the source to look.",
}


def build_resource(home: Home, started: Refresh | None = None) -> dg.ResourceDefinition:
    """The command line has `started` its refresh already. Any other run plans its own."""
    flags = {n: dg.Field(bool, default_value=False, description=d) for n, d in _FLAGS.items()}
    texts = {n: dg.Field(str, is_required=False, description=d) for n, d in _TEXTS.items()}

    @dg.resource(flags | texts, f"The home in {home.root}: settings, store and warehouse.")
    def doxtrend_home(context: dg.InitResourceContext) -> Iterator[Session]:
        with ExitStack() as stack:
            yield Session(home, dict(context.resource_config), stack, started)

    return doxtrend_home
