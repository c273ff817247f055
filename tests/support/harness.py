"""Running doxtrend as a user would, and reading its warehouse."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import duckdb
import pytest

from benchmarks.sites import write_site
from doxtrend.pipeline.cli.main import main
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Source, load_settings
from doxtrend.pipeline.config.settings_editor import record_source
from doxtrend.pipeline.database.connection import sql_text
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.refresh import Progress, refreshing
from doxtrend.pipeline.warehouse.schema import TABLES

REPOSITORY = Path(__file__).parents[2]
SAMPLE = REPOSITORY / "pipeline" / "sample"
SAMPLE_SETTINGS = """
[projects.kestrel]
advice = "all"
architecture.layers = [["audio", "render", "scene"], ["io"], ["core", "math"]]
"""
_KINDS = re.findall(r"in \((.*?)\) then '(\w+)'", sql_text("internal", "scalars"), re.DOTALL)
SEVERITIES = {code: kind for codes, kind in _KINDS for code in re.findall(r"\w+", codes)}
COMMAND = [sys.executable, "-m", "doxtrend"]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def doxtrend(home, command, *arguments):
    """The command line, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([command, "--home", str(home), *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
    return Result(status, out.getvalue(), err.getvalue())


def start(home, command, *arguments, **options):
    """The command line, in a process and session of its own."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    line = [*COMMAND, command, "--home", str(home), *map(str, arguments)]
    return subprocess.Popen(line, text=True, start_new_session=True, **options)


def finish(process):
    out, err = process.communicate(timeout=600)
    return Result(process.returncode, out, err)


def build(home, source=None, project="p", *, force=False, **settings):
    """What a run does, without the seconds that Dagster takes."""
    home = Home(Path(home))
    if source is not None:
        record_source(home, project, Source(location=str(source), **settings), [])
    with (
        home.lock(),
        refreshing(home, load_settings(home), Request(force=force), Progress()) as run,
    ):
        run.start_reports().write()
    return run


def build_history(folder, *releases, settings="", **options):
    """A home with releases 1, 2, ... of the given files. `settings` are the project's."""
    for number, files in enumerate(releases, start=1):
        write_site(folder / "docs" / str(number), files, **options)
    configure(folder / "home", f'[projects.p]\nsources = "../docs"\n{settings}')
    build(folder / "home")
    return folder / "home"


def write_files(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def releases(home):
    return column(home, "select release from releases order by project, ordinal")


def configure(home, text):
    home.mkdir(parents=True, exist_ok=True)
    (home / "doxtrend.toml").write_text(text, encoding="utf-8")


def code(*includes, name="", lines=4):
    """A file's text: these includes, then lines that only a file of this name has."""
    return "".join(
        [*(f'#include "{i}"\n' for i in includes), *(f"int {name}{n};\n" for n in range(lines))]
    )


def project_of(**graph):
    """project_of(a_h="b.h c.h") is a.h with two includes."""
    paths = {name: ".".join(name.replace("__", "/").rsplit("_", 1)) for name in graph}
    return {paths[name]: code(*text.split(), name=name) for name, text in graph.items()}


def query(home, sql, *parameters):
    with duckdb.connect((Path(home) / "warehouse.duckdb").resolve(), read_only=True) as connection:
        return connection.execute(sql, parameters).fetchall()


def column(home, sql, *parameters):
    return [row[0] for row in query(home, sql, *parameters)]


def dump(home):
    with duckdb.connect((Path(home) / "warehouse.duckdb").resolve(), read_only=True) as connection:
        return {name: connection.execute(f"from {name} order by all").fetchall() for name in TABLES}


def edges(home, release=None):
    sql = "select includer, included from includes where not is_external"
    return set(query(home, f"{sql} and release = coalesce(?, release)", release))


def codes(home):
    return set(column(home, "select code from diagnostics"))


def program(name, variable=None):
    """CI installs every program, so there a missing one is a failure."""
    path = os.environ.get(variable) if variable else shutil.which(name)
    if not path:
        reason = f"{variable} is not set" if variable else f"{name} is not on the PATH"
        (pytest.fail if os.environ.get("DOXTREND_CI") else pytest.skip)(reason)
    return path


def wait_for(condition, seconds=300):
    """The limit only ends a test that hangs."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value
