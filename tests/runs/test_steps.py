"""Steps are declared once, and their versions follow from their code."""

import shutil
import subprocess
import sys

import pytest

from tests.support.harness import REPOSITORY, configure, write_files

VERSIONS = """
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.warehouse.schema import STEPS
modules = {step.name: step.work.partition(":")[0] for step in STEPS}
modules |= {part: f"doxtrend.pipeline.ingest.{part}.release" for part in ("doxygen", "source")}
for name, module in modules.items():
    print(name, version_of(module))
"""

NEW_KIND = {
    "__init__.py": "",
    "tables.sql": """
-- What to delete. One row per empty file.
-- Dagster: group answers
create table empty_files (
    project varchar,
    release varchar,
    -- The file's path.
    path varchar,
    primary key (project, release, path)
);
""",
    "step.py": """
from doxtrend.pipeline.advice.kinds import advice_step
STEP = advice_step(__file__, "find", "What to delete is unknown")
""",
    "work.py": """
from doxtrend.pipeline.advice.deletions.step import STEP
from doxtrend.pipeline.steps.step import Made
def find(job):
    rows = job.placed.load().tables["files"].filter(code_bytes=0).select("path").rows()
    return Made(STEP.tables.frames(empty_files=rows))
""",
    "answer.py": """
from doxtrend.pipeline.advice.question import Remedy, Summary
def summary(connection, facts, limit):
    return Summary([Remedy("deletions", "Delete the empty files", 1, None)], {})
""",
    "command.py": """
import click
EXAMPLES = ["deletions"]
@click.option("--loud", is_flag=True)
def deletions(question, loud):
    print(question.connection.execute("select path from empty_files").fetchall())
""",
}


@pytest.fixture
def copy(tmp_path):
    """A copy of doxtrend's code, which a process in that folder imports."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(REPOSITORY / "src" / "doxtrend", tmp_path / "doxtrend", ignore=ignored)


def python(copy, *arguments):
    line = [sys.executable, *arguments]
    return subprocess.run(line, cwd=copy.parent, capture_output=True, text=True, check=True).stdout


def test_a_change_of_code_renews_just_what_rests_on_it(copy):
    def versions():
        return set(python(copy, "-c", VERSIONS).splitlines())

    for path, renewed, kept in [
        ("cpp/preprocessor/walk.py", {"source"}, {"doxygen", "figures"}),
        ("ingest/source/builds/options.py", {"source"}, {"doxygen"}),
        ("advice/precompile/work.py", {"precompile"}, {"cuts", "splits", "source"}),
        ("advice/standard_names.json", {"cuts", "splits", "precompile"}, {"figures"}),
    ]:
        before, file = versions(), copy / "pipeline" / path
        file.write_text(file.read_text() + "\n")
        changed = {line.split()[0] for line in versions() - before}
        assert renewed <= changed and not kept & changed


def test_a_kind_of_advice_is_one_folder_and_one_line(copy, tmp_path):
    write_files(copy / "pipeline" / "advice" / "deletions", NEW_KIND)
    kinds = copy / "pipeline" / "advice" / "kinds.py"
    kinds.write_text(kinds.read_text().replace("KINDS = (", 'KINDS = ("deletions", '))
    write_files(tmp_path / "code", {"a.c": "int a;\n", "b.h": ""})
    source = "{location = '../code', from_source = true, release = '1'}"
    configure(tmp_path / "doxtrend-data", f"[projects.p]\nsources = {source}")
    assert "Delete the empty files" in python(copy, "-m", "doxtrend", "run")
    assert python(copy, "-m", "doxtrend", "deletions") == "[('b.h',)]\n"
