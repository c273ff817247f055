"""doxtrend forget"""

from argparse import Namespace

from doxtrend.pipeline.answers.selection import choose_among, choose_project
from doxtrend.pipeline.cli.output import show
from doxtrend.pipeline.cli.running import exclusively, refresh_home
from doxtrend.pipeline.disk import keep_only
from doxtrend.pipeline.errors import UsageError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.runs.journal import record_source_problem
from doxtrend.pipeline.runs.plan import Planner
from doxtrend.pipeline.settings import load_settings
from doxtrend.pipeline.settings_editor import forget_project, forget_release
from doxtrend.pipeline.sources.discover import mirror_of
from doxtrend.pipeline.sources.versions import version_key
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.text import count


def execute(home: Home, arguments: Namespace) -> int:
    if arguments.project is None and arguments.release is None:
        raise UsageError("Say what to forget: --release NAME, or --project NAME for all of it.")
    store = Store(home)
    with exclusively(home):
        known = store.inventory().keys
        names = sorted({*load_settings(home).projects, *(key.project for key in known)})
        project = choose_project(names, arguments.project)
        keys = [key for key in known if key.project == project]
        if arguments.release is None:
            forget_project(home, project)
            record_source_problem(home, project, None)
        else:
            releases = sorted((key.release for key in keys), key=version_key)
            keys = [choose_among(project, releases, arguments.release)]
            forget_release(home, keys[0])
        for key in keys:
            store.forget(key)
        settings = load_settings(home)
        sources = [source for kept in settings.projects.values() for source in kept.sources]
        keep_only(home.mirrors, {mirror_of(source, home).path.name for source in sources})
        refresh_home(Planner(home, settings), projects=[], forgotten=keys)
    if arguments.release is None:
        show(f"Forgot {project} and its {count(len(keys), 'release')}.")
    else:
        show(f"Forgot {keys[0]}. To take it again, remove it from `skip` in {home.settings}.")
    return 0
