"""Arm NN's 14 published releases."""

import random
from collections import defaultdict
from itertools import pairwise

import pytest

from benchmarks.forecast import backtest
from tests.support import brute_force
from tests.support.expected import expected
from tests.support.harness import column, doxtrend, edges, query

ORDER = "20.02 20.05 20.08 20.11 21.02 21.05 21.08 21.11 22.02 22.05 22.05.01 22.08 22.11 23.02"

STUBS = """select release, previous_path from churn where status = 'renamed'
    intersect select release, path from churn where status = 'added'"""


@pytest.fixture(scope="module")
def armnn(corpus, tmp_path_factory):
    home = tmp_path_factory.mktemp("armnn")
    result = doxtrend(home, "run", corpus / "armnn-published", "--project", "armnn")
    assert result.status == 0, result.err
    return home


def test_releases_are_in_version_order(armnn):
    assert column(armnn, "select release from releases order by ordinal") == ORDER.split()


def test_includes(armnn, corpus):
    wanted = {tuple(row.values()) for row in expected(corpus, "armnn-published-includes.csv.gz")}
    found = query(armnn, "select release, includer, included from includes where not is_external")
    assert set(found) == wanted


def test_metrics(armnn, corpus):
    wanted = expected(corpus, "armnn-published-metrics.csv.gz")
    kinds = {(r, p): k for r, p, k in query(armnn, "select release, path, kind from files")}
    assert kinds.keys() == {(row["release"], row["path"]) for row in wanted}
    names = list(wanted[0])
    for table, columns, kind in (
        ("files join include_depth using (project, release, path)", names[:7], None),
        ("header_impact", names[:2] + names[7:], "header"),
    ):
        rows = [row for row in wanted if kind in (None, kinds[row["release"], row["path"]])]
        found = query(armnn, f"select {', '.join(columns)} from {table}")
        assert set(found) == {tuple(row[name] for name in columns) for row in rows}


def test_line_changes(armnn, corpus):
    wanted = {tuple(r.values()) for r in expected(corpus, "armnn-published-line-changes.csv.gz")}
    sql = "select release, path, lines_added, lines_removed from churn where status = 'modified'"
    # The expected values go by path, and so take the file that left a stub for one that shrank.
    stubs = set(query(armnn, STUBS))
    assert set(query(armnn, sql)) == {row for row in wanted if row[:2] not in stubs}


def test_a_patch_release_has_no_churn(armnn):
    assert column(armnn, "select distinct status from churn where release = '22.05.01'") == [
        "unchanged"
    ]
    assert not query(armnn, "from include_changes where release = '22.05.01'")


def test_hotspots_foretell_the_next_rebuild_work(armnn, corpus):
    commits = defaultdict(dict)
    for row in expected(corpus, "armnn-published-commits.csv.gz"):
        commits[row["release"]][row["path"]] = row["commits"]
    releases, shares = ORDER.split(), []
    for now, following in pairwise(releases[2:]):
        if following != "22.05.01":
            sql = "select path, rebuild_cost from hotspot_headers where release = ? order by rank"
            work = [commits[following].get(path, 0) * cost for path, cost in query(armnn, sql, now)]
            shares.append(sum(work[:20]) / sum(work))
    print(f"mean share {sum(shares) / len(shares):.3f}")
    assert len(shares) == 10
    assert sum(shares) / len(shares) >= 0.40


def test_change_chance_forecasts_better_than_the_score(armnn):
    shares = backtest(armnn)["armnn"]
    assert shares["change_chance"] >= 0.62 > shares["score"] > shares["cost alone"]


def test_a_second_run_reads_nothing(armnn):
    result = doxtrend(armnn, "run")
    assert "14 skipped" in result.out
    assert "Reading" not in result.err


def test_renames(armnn, corpus):
    known = {
        tuple(r.values())[:3]: r["git_similarity"]
        for r in expected(corpus, "armnn-published-renames.csv.gz")
    }
    sure = {rename for rename, similarity in known.items() if similarity >= 90}
    found = set(
        query(armnn, "select release, previous_path, path from churn where status = 'renamed'")
    )
    assert len(sure) == 9
    assert sure <= found
    stubs = set(query(armnn, STUBS))
    assert len({rename for rename in found - known.keys() if rename[:2] not in stubs}) <= 3
    assert ("22.02", "src/backends/backendsCommon/WorkloadData.hpp") in stubs


def test_the_tests_leaving_is_a_scope_change(armnn):
    ((release, message),) = query(
        armnn, "select release, message from diagnostics where code = 'scope_change'"
    )
    assert release == "22.11"
    assert 'exclude = ["**/test/**"' in message


def test_include_costs_equal_deletion(armnn):
    files = query(
        armnn, "select path, coalesce(lines, 0), is_unit from files where release = '23.02'"
    )
    sizes = {path: lines for path, lines, _ in files}
    graph = brute_force.graph_of(sizes, edges(armnn, "23.02"))
    sql = "select includer, included, added_cost from include_costs where release = '23.02'"
    for includer, included, cost in random.Random(5).sample(sorted(query(armnn, sql)), 50):
        reaching = brute_force.reach(graph.reverse(copy=False), includer)
        units = [path for path, _, is_unit in files if is_unit and path in reaching]
        assert cost == brute_force.saving(graph, sizes, units, [(includer, included)])


def test_the_one_cycle(armnn):
    sql = "select path from include_cycles where release = ? order by path"
    assert column(armnn, sql, "22.08") == ["tests/InferenceTest.hpp", "tests/InferenceTest.inl"]
    assert column(armnn, sql, "23.02") == []


def test_diff_sums_exactly(armnn):
    answer = doxtrend(armnn, "diff", "21.11", "22.02", "--format", "json").json
    costs = dict(query(armnn, "select release, build_cost from release_summary"))
    assert sum(answer["parts"].values()) == answer["change"] == costs["22.02"] - costs["21.11"]


def test_the_report_is_small(armnn):
    assert 10**5 < (armnn / "reports" / "armnn.html").stat().st_size < 8 * 10**6
