"""doxtrend run"""

from argparse import Namespace

from doxtrend.pipeline.cli.naming import default_project, given_source, recorded_project
from doxtrend.pipeline.cli.running import refresh_home, summarise
from doxtrend.pipeline.errors import UsageError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import check_name
from doxtrend.pipeline.runs.plan import Planner
from doxtrend.pipeline.settings import Source, load_settings
from doxtrend.pipeline.settings_editor import record_source
from doxtrend.pipeline.sources.discover import discover_named
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.text import some


def execute(home: Home, arguments: Namespace) -> int:
    Store(home)  # A newer format is refused before anything is written.
    project = arguments.project
    fetched: list[Source] = []
    if arguments.source is not None:
        source = given_source(arguments.source, arguments.release, arguments.ref)
        project, fetched = _record(home, source, project)
    elif arguments.release or arguments.ref:
        raise UsageError("--release and --ref describe a SOURCE, and none is given.")
    settings = load_settings(home)
    if not settings.projects and not home.store.exists():
        raise UsageError(
            f"No project is recorded in {home.root}. Start with `doxtrend run SOURCE`."
        )
    if project is not None and project not in settings.projects:
        known = some(list(settings.projects), 20) or "none"
        raise UsageError(f"There is no project {project} in {home.settings}. It has {known}.")
    overrides = {name: value for name in ("jobs", "scheduler") if (value := vars(arguments)[name])}
    projects = None if project is None else [project]
    planner = Planner(home, settings.model_copy(update=overrides), fetched=fetched)
    return summarise(refresh_home(planner, projects), projects)


def _record(home: Home, source: Source, project: str | None) -> tuple[str, list[Source]]:
    """Only a source that has releases is recorded."""
    settings = load_settings(home)
    if project is None:
        project = recorded_project(source, settings)
    known = settings.project(project or default_project(source, is_single=False))
    if not source.release and not source.ref:
        # Naming a recorded location again keeps what the settings say about it.
        source = next(
            (s for s in known.sources if s.location == source.location and not s.release), source
        )
    found = discover_named(source, known, home)
    if project is None:
        project = default_project(source, is_single=found.is_single)
    check_name(project, is_project=True)
    record_source(home, project, source, list(found.releases) if found.is_single else [])
    return project, [source]
