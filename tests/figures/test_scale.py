"""Work must grow with the graph, not with its square. Counted in rows: benchmarks/ has times."""

import json

from benchmarks.projects import modular
from benchmarks.sites import write_site
from doxtrend.pipeline.database.connection import create_database
from doxtrend.pipeline.runs.refresh import project_cache
from doxtrend.pipeline.steps.runner import Runner
from doxtrend.pipeline.store.placed import placed_releases
from doxtrend.pipeline.system.workers import Workers
from doxtrend.pipeline.warehouse.build import add_releases, create_schema
from doxtrend.pipeline.warehouse.schema import STEPS
from tests.support.harness import build, column


class Profiled:
    """A connection that notes the most rows that any operator of an insert gave."""

    def __init__(self, connection):
        self.connection, self.most_rows = connection, {}
        connection.execute("set enable_profiling = 'no_output'")

    def __getattr__(self, name):
        return getattr(self.connection, name)

    def execute(self, sql, *parameters):
        result = self.connection.execute(sql, *parameters)
        if sql.startswith("insert"):
            profile = json.loads(self.connection.get_profiling_information())
            self.most_rows[sql.split()[2]] = max(row_counts(profile))
        return result


def row_counts(node):
    if isinstance(node, dict):
        yield node.get("intermediate_rows", 0)
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from row_counts(child)


def test_no_model_pairs_every_file_with_every_other(tmp_path):
    for release in "12":
        write_site(tmp_path / "docs" / release, modular(1_500), listings=False)
    refresh = build(tmp_path / "home", tmp_path / "docs")
    with Workers(1) as workers:
        cache = project_cache(refresh.home, "p")
        steps = (
            Runner(cache, workers, tmp_path)
            .derive(placed_releases(refresh.selection.projects["p"]), STEPS)
            .releases
        )
    with create_database(tmp_path / "profiled.duckdb", None) as connection:
        create_schema(connection)
        profiled = Profiled(connection)
        add_releases(profiled, steps, 0, tmp_path)
    [includes] = column(tmp_path / "home", "select count(*) from includes")
    assert profiled.most_rows["includes"] == includes
    assert {table for table, rows in profiled.most_rows.items() if rows > 4 * includes} == set()


def test_a_new_release_computes_nothing_for_others(tmp_path, home):
    for name in ("a/1", "a/2", "b/1"):
        write_site(tmp_path / name, modular(105))
    build(home, tmp_path / "a", "a")
    build(home, tmp_path / "b", "b")
    report = (home / "reports" / "b.html").stat().st_mtime_ns
    write_site(tmp_path / "a" / "3", modular(106))
    run = build(home)
    assert run.rebuilt == [("a", "3")] and "figures for 1 release," in run.derived
    assert (home / "reports" / "b.html").stat().st_mtime_ns == report
