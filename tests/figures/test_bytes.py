"""Bytes against brute force and against the compiler, and `calibrate`."""

import tempfile
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.real_code import Compiler
from benchmarks.sites import write_site
from doxtrend.pipeline.weights.profile import load_profile
from sample.regenerate import check_out
from tests.support.harness import (
    build_history,
    code,
    column,
    configure,
    doxtrend,
    program,
    query,
    write_files,
)

PATHS = ["a.h", "b.h", "c.h", "d.hpp", "x.cpp", "y.cpp", "z.c"]
EXTERNALS = ["string", "iostream", "regex", "stdio.h", "stdlib.h", "unheard_of.h"]


def weight(language, externals):
    profile = load_profile(None).languages[language]
    sets = [int(profile.externals.get(name, "0"), 16) for name in externals]
    return sum(size for n, size in enumerate(profile.parts) if any(one >> n & 1 for one in sets))


@settings(max_examples=10)
@given(
    st.lists(
        st.sets(st.sampled_from(PATHS[:4] + EXTERNALS), min_size=1, max_size=4),
        min_size=7,
        max_size=7,
    )
)
def test_savings_equal_deletion(choices):
    includes = {path: sorted(names - {path}) for path, names in zip(PATHS, choices, strict=True)}
    files = {
        path: code(*names, name=path[0], lines=n + 1)
        for n, (path, names) in enumerate(includes.items())
    }
    own = {path: len("intx0;") * (n + 1) for n, path in enumerate(PATHS)}
    graph = nx.DiGraph([(a, b) for a, names in includes.items() for b in names])

    def build_bytes(cut=(), emptied=None):
        view, total = nx.restricted_view(graph, [], cut), 0
        for unit in PATHS[4:]:
            reach = nx.descendants(view, unit) | {unit}
            total += sum(own.get(path, 0) for path in reach - {emptied})
            total += weight("c" if unit == "z.c" else "c++", reach - {emptied})
        return total

    with tempfile.TemporaryDirectory() as folder:
        home, whole = build_history(Path(folder), files), build_bytes()
        assert column(home, "select build_bytes from release_summary") == [whole]
        for table in ("include_costs", "external_costs"):
            for *edge, saved in query(home, f"select includer, included, added_bytes from {table}"):
                assert saved == (
                    None if edge[1] == "unheard_of.h" else whole - build_bytes([tuple(edge)])
                )
        sql = "select path, added_bytes from header_impact union all select name, added_bytes from external_headers"
        for name, saved in query(home, f"{sql} where bytes is not null"):
            assert saved == whole - build_bytes(list(graph.out_edges([name])), name)


def test_the_sample_weighs_what_the_compiler_reads(sample, tmp_path):
    program("g++")
    check_out("1.3", tmp_path / "code")
    compiler = Compiler(tmp_path / "code", "-Iinclude")
    sql = (
        "select path, expanded_bytes from include_depth where release = '1.3' and path like '%.cpp'"
    )
    for unit, size in query(sample, sql):
        assert size == pytest.approx(compiler.bytes_of(unit), rel=0.03), unit


@pytest.mark.parametrize("is_of_the_build", [False, True])
def test_c_is_weighed_with_its_feature_macros(tmp_path, home, is_of_the_build):
    program("gcc")
    body = "#include <signal.h>\n#include <string.h>\n#include <stdlib.h>\nint x;\n"
    files = {
        "plain.c": body,
        "gnu.c": f"#define _GNU_SOURCE\n{body}",
        "prefix.h": "#ifndef _XOPEN_SOURCE\n#define _XOPEN_SOURCE 700\n#endif\n",
        "posix.c": f'#include "prefix.h"\n{body}',
        "both.c": f'#define _DEFAULT_SOURCE\n#include "prefix.h"\n{body}',
    }
    write_files(tmp_path / "code", files)
    defines = ["_GNU_SOURCE"] if is_of_the_build else []
    source = "{ location = '../code', release = '1', from_source = true }"
    configure(home, f"[projects.p]\nsources = [{source}]\ndefines = {defines}\n")
    assert doxtrend(home, "run").status == 0
    compiler = Compiler(tmp_path / "code", " ".join(f"-D{name}" for name in defines))
    sizes = query(home, "select path, expanded_bytes from include_depth where path like '%.c'")
    assert len(sizes) == 4
    for unit, size in sizes:
        assert size == pytest.approx(compiler.bytes_of(unit), rel=0.03), unit


def test_an_external_is_first_class_in_the_answers(sample):
    answer = doxtrend(
        sample, "why", "renderer.cpp", "regex", "--release", "1.3", "--format", "json"
    ).json
    assert answer["chain"][-2:] == ["include/kestrel/io/json.hpp", "regex"]
    assert answer["first_release"] == "1.3"
    answer = doxtrend(sample, "diff", "1.2", "1.3", "--format", "json").json
    assert (answer["added_externals"][0]["included"], answer["added_externals"][0]["units"]) == (
        "regex",
        14,
    )
    assert sum(answer["bytes_parts"].values()) == answer["bytes_change"] > 0
    added = doxtrend(sample, "diff", "1.0", "1.1", "--format", "json").json["added_includes"]
    assert added and not [edge for edge in added if edge["includer"].endswith(".cpp")]
    top = doxtrend(sample, "hotspots", "--by", "expected", "--format", "json").json
    assert [row["expected_bytes"] for row in top] == sorted(
        (row["expected_bytes"] for row in top), reverse=True
    )


def test_a_banner_is_no_change_of_code(tmp_path):
    old = {name: f"// Version 1\nint {name[0]};\n" for name in ("a.h", "b.h", "c.h")}
    home = build_history(
        tmp_path, old, old | {"a.h": "// Version 2\nint a; /* ! */\n", "b.h": "int x;\n"}
    )
    rows = query(home, "select is_changed, is_code_changed from churn order by path")
    assert rows == [(True, False), (True, True), (False, False)]
    assert "(only in comments)" in doxtrend(home, "hotspots").out


def test_calibrate_weighs_third_party_headers_without_a_source(tmp_path):
    program("g++")
    third = {
        "big/big.h": "#include <stdio.h>\nint big_function(void);\n",
        "big/part.h": "#error no\n",
    }
    write_files(tmp_path / "third", third)
    home = build_history(
        tmp_path, {"a.cpp": "#include <big/big.h>\n#include <big/part.h>\n#include <cstdio>\n"}
    )
    assert "big/big.h" in doxtrend(home, "hotspots").out
    (tmp_path / "docs").rename(tmp_path / "gone")
    result = doxtrend(home, "calibrate", "--compiler", "g++", "--", f"-I{tmp_path / 'third'}")
    assert result.status == 0 and "big/part.h stays unknown: #error no" in result.err
    rows = query(
        home, "select added_bytes from external_headers where name like 'big%' order by name"
    )
    assert rows == [(len("intbig_function(void);"),), (None,)]


def test_a_new_feature_macro_fails_the_gate_by_name(tmp_path, home):
    body = "#include <signal.h>\nint x;\n"
    write_site(tmp_path / "old", {"a.c": body, "b.c": body})
    write_site(tmp_path / "new", {"a.c": f"#define _GNU_SOURCE\n{body}", "b.c": body})
    (tmp_path / "gate.toml").write_text("[budgets]\nbuild_bytes_growth_percent = 5\n")
    options = ("--baseline", tmp_path / "old", "--config", tmp_path / "gate.toml")
    result = doxtrend(home, "check", tmp_path / "new", *options, "--format", "json")
    (broken,) = result.json["violations"]
    assert "feature macro" in broken["message"]
    assert [file["path"] for file in broken["files"]] == ["a.c"]
