"""doxtrend forget"""

import shlex

import click

from doxtrend.pipeline.answers.selection import choose_among, choose_project
from doxtrend.pipeline.cli import options
from doxtrend.pipeline.cli.output import show
from doxtrend.pipeline.cli.running import exclusively, refresh_home
from doxtrend.pipeline.errors import UsageError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.report.publish import remove_report
from doxtrend.pipeline.runs.offers import find_offers
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.settings import load_settings
from doxtrend.pipeline.settings_editor import remove_project, skip_release
from doxtrend.pipeline.store.profiles import forget_profile
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.versions import version_key
from doxtrend.pipeline.wording import counted


@options.command("forget --release 2.0-rc1", "forget --project engine")
@click.option("--project", metavar="NAME", help="Without --release: all of it.")
@click.option("--release", metavar="NAME", help="Only this release.")
def forget(home: Home, project: str | None, release: str | None) -> None:
    """Delete a stored release, or a whole project."""
    if project is None and release is None:
        raise UsageError("Say what to forget: --release NAME, or --project NAME for all of it.")
    with exclusively(home):
        store = Store(home)
        known = store.inventory(verifies=lambda _: False).keys
        names = sorted({*load_settings(home).projects, *(key.project for key in known)})
        project = choose_project(names, project)
        keys = [key for key in known if key.project == project]
        if release is None:
            remove_project(home, project)
            forget_profile(home, project)
            remove_report(home, project)
            message = f"Forgot {project} and its {counted(len(keys), 'release')}."
        else:
            releases = sorted((key.release for key in keys), key=version_key)
            keys = [choose_among(project, releases, release)]
            message = f"Forgot {keys[0]}. {_way_back(home, keys[0])}"
            skip_release(home, keys[0])
        for key in keys:
            store.forget(key)
        refresh_home(home, Request(projects=()))
    show(message)


def _way_back(home: Home, key: ReleaseKey) -> str:
    rules = load_settings(home).project(key.project).model_copy(update={"skip": []})
    offers = find_offers(home, key.project, rules, bool, is_local_only=True, may_write=False)
    if key.release in offers.releases or not offers.is_whole:
        return f"To take it again, remove it from `skip` in {home.settings}."
    flags = shlex.join(["--project", key.project, "--release", key.release])
    return f"No recorded source has it. To take it again: doxtrend run SOURCE {flags}"
