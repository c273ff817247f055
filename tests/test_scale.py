"""Work must grow with the graph, not with its square. Counted in rows: benchmarks/ has times."""

import json

from benchmarks.projects import modular
from benchmarks.sites import write_site
from doxtrend.pipeline.history.timeline import build_timelines
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.warehouse.build import fill
from doxtrend.pipeline.warehouse.database import create_database
from tests.support.harness import build, column


class Profiled:
    """A connection that notes the most rows that any operator of an insert gave."""

    def __init__(self, connection):
        self.connection, self.most_rows = connection, {}
        connection.execute("set enable_profiling = 'no_output'")

    def __getattr__(self, name):
        return getattr(self.connection, name)

    def execute(self, sql, *parameters):
        self.connection.execute(sql, *parameters)
        if sql.startswith("insert"):
            profile = json.loads(self.connection.get_profiling_information())
            self.most_rows[sql.split()[2]] = max(row_counts(profile))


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
    timelines = build_timelines(refresh.contents.projects, Cache(refresh.home.cache), 1)
    with create_database(tmp_path / "profiled.duckdb", None) as connection:
        profiled = Profiled(connection)
        fill(profiled, timelines, [], tmp_path)
    [includes] = column(tmp_path / "home", "select count(*) from includes")
    assert profiled.most_rows["includes"] == includes
    assert {table for table, rows in profiled.most_rows.items() if rows > 4 * includes} == set()
