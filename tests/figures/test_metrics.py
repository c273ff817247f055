"""Generated graphs, cycles included, against brute force."""

import random
import tempfile
from itertools import pairwise
from pathlib import Path, PurePosixPath

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.sites import write_site
from doxtrend.pipeline.text.wording import percentage
from tests.support import brute_force
from tests.support.harness import (
    build,
    build_history,
    code,
    column,
    doxtrend,
    dump,
    edges,
    query,
    releases,
)

PATHS = [*(f"inc/{name}.h" for name in "abcdef"), "src/x.c", "src/y.cpp", "z.c"]


@st.composite
def projects(draw):
    """Each file's includes and number of further lines."""
    paths = sorted(draw(st.sets(st.sampled_from(PATHS), min_size=3)))
    includes = st.lists(st.sampled_from(paths), max_size=3, unique=True)
    files = {path: (draw(includes), draw(st.integers(1, 4))) for path in paths}
    files[paths[0]][0].append("stdio.h")  # So that some page has a list of includes.
    return files


def texts(project):
    return {p: code(*includes, name=f"{p}_", lines=n) for p, (includes, n) in project.items()}


def model(project):
    links = [
        (a, b) for a, (includes, _) in project.items() for b in includes if b in project and a != b
    ]
    sizes = {path: len(includes) + n for path, (includes, n) in project.items()}
    parts_of_headers = {b for a, b in links if a.endswith(".h")}
    sources = [path for path in project if not path.endswith(".h")]
    units = [path for path in sources if path not in parts_of_headers] or list(project)
    return brute_force.graph_of(project, links), sizes, units


@pytest.mark.slow
@settings(max_examples=8)
@given(st.lists(projects(), min_size=6, max_size=6))
def test_metrics_equal_brute_force(history):
    with tempfile.TemporaryDirectory() as folder:
        home = build_history(Path(folder), *map(texts, history))
        for number, project in enumerate(history, start=1):
            check_release(home, str(number), *model(project))
        for number, (old, new) in enumerate(pairwise(history), start=2):
            check_step(home, str(number), old, new)
        check_change_rates(home, history)
        check_diff(home, history)


def check_release(home, release, graph, sizes, units):
    def rows(columns, table):
        return query(home, f"select {columns} from {table} where release = ? order by all", release)

    reach = {path: brute_force.reach(graph, path) for path in graph}
    expanded = {path: brute_force.expanded(graph, sizes, path) for path in graph}
    depths = brute_force.depths(graph)
    assert rows(
        "path, depth, direct_includes, transitive_includes, expanded_lines", "include_depth"
    ) == [
        (p, depths[p], graph.out_degree(p), len(reach[p]) - 1, expanded[p]) for p in sorted(graph)
    ]
    for path, chain in rows("path, deepest_chain", "include_depth"):
        assert chain[0] == path
        assert nx.is_simple_path(graph, chain)
        assert {depths[file] for file in chain} == set(range(depths[path] + 1))
    assert rows(
        "* exclude (project, release, is_exact, rebuild_bytes, added_bytes, rebuild_seconds)",
        "header_impact",
    ) == [
        (
            path,
            graph.in_degree(path),
            len(nx.ancestors(graph, path)),
            sum(path in reach[unit] for unit in units),
            sum(expanded[unit] for unit in units if path in reach[unit]),
            brute_force.saving(graph, sizes, units, list(graph.out_edges(path)), emptied=path),
        )
        for path in sorted(graph)
        if path.endswith(".h")
    ]
    assert rows("includer, included, added_cost", "include_costs") == [
        (*edge, brute_force.saving(graph, sizes, units, [edge])) for edge in sorted(graph.edges)
    ]
    cycles = sorted(sorted(c) for c in nx.strongly_connected_components(graph) if len(c) > 1)
    assert rows("cycle_id, path", "include_cycles") == [
        (n, p) for n, c in enumerate(cycles, 1) for p in c
    ]
    assert rows("includes, max_depth, build_cost, cycles, propagation_cost", "release_summary") == [
        (
            len(graph.edges),
            max(depths.values()),
            brute_force.build_cost(graph, sizes, units),
            len(cycles),
            pytest.approx(sum(map(len, reach.values())) / len(graph) ** 2),
        )
    ]
    first, last = min(graph), max(graph)
    chain = column(home, "select path from include_chain('p', ?, ?, ?)", release, last, first)
    assert len(chain) == (
        nx.shortest_path_length(graph, last, first) + 1 if first in reach[last] else 0
    )
    assert not chain or nx.is_simple_path(graph, chain)


def check_step(home, release, old, new):
    before, after = model(old)[0], model(new)[0]
    changes = query(
        home, "select includer, included, change from include_changes where release = ?", release
    )
    assert set(changes) == {(*e, "added") for e in after.edges - before.edges} | {
        (*e, "removed") for e in before.edges - after.edges
    }
    lost = query(
        home, "select path, lost from lost_includes where release = ? and not is_external", release
    )
    assert set(lost) == {
        (path, other)
        for path in old.keys() & new.keys()
        if path.endswith(".h")
        for other in brute_force.reach(before, path) - brute_force.reach(after, path)
    }


def check_change_rates(home, history):
    for release, path, rate in query(
        home, "select release::int, path, change_rate from hotspot_headers"
    ):
        steps = list(pairwise(history[:release]))[::-1]
        lived = [
            (0.7**age, a[path] != b[path])
            for age, (a, b) in enumerate(steps)
            if path in a and path in b
        ]
        wanted = (
            sum(w for w, changed in lived if changed) / sum(w for w, _ in lived) if lived else None
        )
        assert rate == pytest.approx(wanted)


def check_diff(home, history):
    (before, old_sizes, old_units), (after, sizes, units) = model(history[0]), model(history[-1])
    parts = {
        "file_growth": 0,
        "new_units": brute_force.build_cost(after, sizes, set(units) - set(old_units)),
        "removed_units": -brute_force.build_cost(before, old_sizes, set(old_units) - set(units)),
        "include_changes": 0,
    }
    for unit in set(units) & set(old_units):
        then, now = brute_force.reach(before, unit), brute_force.reach(after, unit)
        parts["file_growth"] += sum(sizes[path] - old_sizes[path] for path in then & now)
        parts["include_changes"] += sum(sizes[p] for p in now - then) - sum(
            old_sizes[p] for p in then - now
        )
    assert doxtrend(home, "diff", 1, len(history), "--format", "json").json["parts"] == parts


@pytest.mark.slow
@settings(max_examples=5)
@given(st.lists(projects(), min_size=4, max_size=4), st.permutations([1, 2, 3]), st.integers(1, 3))
def test_any_order_of_arrival_gives_the_same_tables(versions, order, replaced):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, project in [*((n, versions[n]) for n in order), (replaced, versions[0])]:
            site = folder / "docs" / f"1.{number}"
            for page in site.glob("*"):
                page.unlink()
            write_site(site, texts(project), root=f"/build/1.{number}/")
            refresh = build(folder / "grown", folder / "docs")
            assert [task.key.release for task in refresh.plan.tasks] == [f"1.{number}"]
            if refresh.failed:  # A much smaller project is held back.
                build(folder / "grown", force=True)
        build(folder / "fresh", folder / "docs")
        assert dump(folder / "grown") == dump(folder / "fresh")


def test_a_long_chain_and_a_large_cycle(tmp_path):
    """Both are past Python's recursion limit. The benchmarks have larger ones."""
    files = {f"chain{n}.h": code(f"chain{n + 1}.h", lines=0) for n in range(1200)}
    files |= {f"ring{n}.h": code(f"ring{(n + 1) % 1100}.h", lines=0) for n in range(1100)}
    home = build_history(tmp_path, files, listings=False)
    sql = "select depth, transitive_includes, len(deepest_chain) from include_depth where path = ?"
    assert query(home, sql, "chain0.h") == [(1199, 1199, 1200)]
    assert query(home, sql, "ring0.h") == [(0, 1099, 1)]


def test_savings_in_a_project_of_many_modules(tmp_path):
    """Past a thousand files, dominator trees are built region by region."""
    chance = random.Random(0)
    core = [f"core/c{n}.h" for n in range(8)]
    project = {path: (chance.sample(core, 2), chance.randint(1, 4)) for path in core}
    for module in range(150):
        headers = [f"m{module}/h{n}.h" for n in range(8)]
        for path in (*headers, f"m{module}/a.c", f"m{module}/b.c"):
            project[path] = (chance.sample(headers + core[:2], 2), chance.randint(1, 4))
    home = build_history(tmp_path, texts(project))
    graph, sizes, units = model(project)
    costs = query(home, "select includer, included, added_cost from include_costs order by all")
    headers = query(home, "select path, added_cost from header_impact order by all")
    for *edge, cost in costs[:5] + chance.sample(costs, 10):
        assert cost == brute_force.saving(graph, sizes, units, [tuple(edge)])
    for path, cost in headers[:5] + chance.sample(headers, 10):
        assert cost == brute_force.saving(graph, sizes, units, list(graph.out_edges(path)), path)


def test_a_directory_counts_all_below_it(sample):
    for release in releases(sample):
        sql = "from files join include_depth using (project, release, path) where release = ?"
        files = query(
            sample, f"select path, is_unit, expanded_bytes, expanded_lines {sql}", release
        )
        graph = brute_force.graph_of([path for path, *_ in files], edges(sample, release))
        units = [(path, size, lines) for path, is_unit, size, lines in files if is_unit]
        expected = []
        for folder in sorted(
            {folder for path in graph for folder in PurePosixPath(path).parents}, key=str
        ):
            inside = {path for path in graph if folder in PurePosixPath(path).parents}
            own = [unit for unit in units if unit[0] in inside]
            rebuilt = sum(
                size for path, size, _ in units if brute_force.reach(graph, path) & inside
            )
            size, cost = (sum(unit[n] for unit in own) for n in (1, 2))
            expected.append((str(folder), len(inside), len(own), size, rebuilt, cost))
        sql = "select * exclude (project, release) from directory_summary where release = ?"
        assert query(sample, f"{sql} order by all", release) == expected


def test_a_small_share_is_not_rounded_to_none():
    shares = (0, 0.00004, 0.00049, 0.0012, -0.5)
    assert list(map(percentage, shares)) == ["0.0%", "0.004%", "0.05%", "0.1%", "-50.0%"]
