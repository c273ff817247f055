"""Deleting a stored release or a whole project, from the command line or from Dagster."""

import shlex

from doxtrend.pipeline.answers.selection import choose_among, choose_project
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.config.settings_editor import remove_project, skip_release
from doxtrend.pipeline.config.versions import version_key
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.report.publish import remove_report
from doxtrend.pipeline.runs.offers import find_offers
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.store.selection import forget_profile
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.text.wording import counted


def forget_stored(home: Home, project: str | None, release: str | None) -> str:
    """Returns what was done, in words. The caller holds the home's lock, and then publishes."""
    if project is None and release is None:
        raise UsageError("Say what to forget: a release, or a project for all of it.")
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
    return message


def _way_back(home: Home, key: ReleaseKey) -> str:
    rules = load_settings(home).project(key.project).model_copy(update={"skip": []})
    offers = find_offers(home, key.project, rules, {}, is_local_only=True, may_write=False)
    if key.release in offers.releases or not offers.is_whole:
        return f"To take it again, remove it from `skip` in {home.settings}."
    flags = shlex.join(["--project", key.project, "--release", key.release])
    return f"No recorded source has it. To take it again: doxtrend run SOURCE {flags}"
