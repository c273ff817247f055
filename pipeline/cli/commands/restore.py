import click

from doxtrend.pipeline.answers.selection import choose_among, choose_project
from doxtrend.pipeline.cli.running import exclusively, refresh_home
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.versions import version_key
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.system.errors import DoxtrendError, describe
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import show
from doxtrend.pipeline.text.wording import counted


@options.command("restore --project engine --release 2.1")
@options.project
@click.option("--release", metavar="NAME", required=True, help="The release to bring back.")
def restore(home: Home, project: str | None, release: str) -> None:
    """Bring back the version of a release that was last replaced."""
    with exclusively(home):
        store = Store(home)
        inventory = store.inventory()
        store.migrate(inventory)
        project = choose_project(sorted({key.project for key in inventory.keys}), project)
        names = sorted((k.release for k in inventory.keys if k.project == project), key=version_key)
        key = choose_among(project, names, release)
        restored = store.restore(key, inventory.stored.get(key))
        try:
            refresh_home(home, Request(projects=()))
        except (DoxtrendError, OSError) as error:
            raise DoxtrendError(
                f"{describe(error)}\nThe restore of {key} is unfinished. Give the command again."
            ) from error
    show(f"Restored {key}, with {counted(restored.rows['files'], 'file')}.")
    show("It stays until its source changes again. Restoring once more undoes this.")
