"""doxtrend demo"""

import shlex
from argparse import Namespace
from pathlib import Path

from doxtrend.pipeline.cli.output import figure, show, show_table
from doxtrend.pipeline.cli.running import exclusively, refresh_home, summarise
from doxtrend.pipeline.disk import write_whole
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.runs.plan import Planner
from doxtrend.pipeline.settings import Source, load_settings
from doxtrend.pipeline.settings_editor import record_source
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.warehouse.published import current_overview

PROJECT = "kestrel"
_ARCHIVES = Path(__file__).absolute().parents[2] / "sample"
_FIGURES = ("files", "includes", "max_depth", "cycles", "files_changed", "build_cost")
_NEXT = ("diff 1.1 1.2", "why renderer.cpp json.hpp --release 1.3", "ui")


def execute(home: Home, arguments: Namespace) -> int:
    Store(home)  # A newer format is refused before anything is written.
    with exclusively(home):
        # Copied, so that the home does not depend on where doxtrend is installed.
        for archive in _ARCHIVES.glob("*.tar.xz"):
            copy = home.root / "sample" / archive.name
            if not copy.exists() or copy.read_bytes() != archive.read_bytes():
                write_whole(copy, archive.read_bytes())
        record_source(home, PROJECT, Source(location="sample"), [])
        refresh = refresh_home(Planner(home, load_settings(home)), [PROJECT])
        overview = current_overview(home, refresh.contents) or {"releases": []}
    releases = [row for row in overview["releases"] if row["project"] == PROJECT]
    show(f"{PROJECT} is a small C++ library, written as a sample. Its documentation tells:")
    show()
    rows = [(row["release"], *(figure(row[name]) for name in _FIGURES)) for row in releases]
    show_table(("release", *_FIGURES), rows)
    show()
    status = summarise(refresh, [PROJECT])
    show()
    show("Try next:")
    flags = f" --home {shlex.quote(arguments.home)}" if arguments.home else ""
    for command in _NEXT:
        is_ambiguous = len(refresh.contents.projects) > 1 and command != "ui"
        show(f"  doxtrend {command}{f' --project {PROJECT}' * is_ambiguous}{flags}")
    return status
