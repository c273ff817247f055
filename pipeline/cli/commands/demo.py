from pathlib import Path

from doxtrend.pipeline.cli.running import exclusively, refresh_home, summarise
from doxtrend.pipeline.cli.summary_text import command_line
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Source, load_settings
from doxtrend.pipeline.config.settings_editor import record_settings, record_source
from doxtrend.pipeline.database.connection import open_warehouse, rows
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.system.disk import write_atomically
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import figure, show, show_table, size

PROJECT = "kestrel"

_ARCHIVES = Path(__file__).absolute().parents[2] / "sample"
_FOLDERS = ("sample", "doxtrend-sample")  # The second is for a home that has a sample/ of its own.
_FIGURES = ("files", "includes", "max_depth", "cycles", "files_changed", "build_cost")
_LAYERS = [["audio", "render", "scene"], ["io"], ["core", "math"]]
_NEXT = (
    *("diff 1.1 1.2", "components --release 1.2", "cuts --release 1.3"),
    *("why renderer.cpp regex --release 1.3", "ui"),
)


@options.command("demo")
def demo(home: Home) -> int:
    """Run the pipeline on the bundled sample, and show the results."""
    with exclusively(home):
        _copy_sample(home)
        refresh = refresh_home(home, Request([PROJECT]))
        with open_warehouse(home) as connection:
            query = (
                "from releases join release_summary using (project, release) where project = $name"
            )
            releases = rows(connection, f"{query} order by ordinal", name=PROJECT)
        show(f"{PROJECT} is a small C++ library, written as a sample. Its documentation tells:")
        show()
        figures = [
            (row["release"], *(figure(row[name]) for name in _FIGURES), size(row["build_bytes"]))
            for row in releases
        ]
        show_table(("release", *_FIGURES, "build_bytes"), figures)
        show()
        status = summarise(refresh)
    show()
    show("Try next:")
    for command in _NEXT:
        is_ambiguous = len(refresh.selection.projects) > 1 and command != "ui"
        show(f"  {command_line(command.split(), home, PROJECT if is_ambiguous else None)}")
    return status


def _copy_sample(home: Home) -> None:
    """Copies the sample, so that the home does not depend on where doxtrend is installed."""
    recorded = [source.location for source in load_settings(home).project(PROJECT).sources]
    own = [name for name in _FOLDERS if name in recorded]
    free = [name for name in _FOLDERS if not (home.root / name).exists()]
    if not own and (recorded or not free):
        raise UsageError(
            f"{home.root} has a {PROJECT} or a sample of its own. Name another --home."
        )
    folder = (own or free)[0]
    record_source(home, PROJECT, Source(location=folder), [])
    if not recorded:
        record_settings(home, PROJECT, {"advice": "all", "architecture": {"layers": _LAYERS}})
    for archive in _ARCHIVES.glob("*.tar.xz"):
        copy = home.root / folder / archive.name
        if not copy.exists() or copy.read_bytes() != archive.read_bytes():
            write_atomically(copy, archive.read_bytes())
