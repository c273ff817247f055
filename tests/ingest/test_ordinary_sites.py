"""Real code under the Doxyfiles that people have, whole and with any of its files gone."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.real_code import PACKAGES, fetch
from doxtrend.pipeline.advice.cuts.advisor import Advisor
from doxtrend.pipeline.cpp import scan_cache, scans
from doxtrend.pipeline.figures import work as figures
from doxtrend.pipeline.runs import pool
from sample.regenerate import check_out
from tests.support.documenting import documented
from tests.support.harness import (
    build,
    build_history,
    codes,
    column,
    doxtrend,
    dump,
    edges,
    program,
    project_of,
    query,
    write_files,
)

MAIN_TABLES = ("include_depth", "churn", "hotspot_headers")
ALL = "EXTRACT_ALL = YES\n"
DOXYFILES = {
    "defaults": "",
    "no listings": f"{ALL}VERBATIM_HEADERS = NO",
    "listings of headers only": ALL,
    "XML without listings": f"{ALL}GENERATE_HTML = NO\nGENERATE_XML = YES\nXML_PROGRAMLISTING = NO",
    "no preprocessing": f"{ALL}SOURCE_BROWSER = YES\nENABLE_PREPROCESSING = NO",
}
# a.h leans on its includer for Base, and main.cpp has a listing only with SOURCE_BROWSER.
NOT_SELF_CONTAINED = {
    "base.h": "#pragma once\nstruct Base {};\n",
    "spare.h": "#pragma once\nstruct Spare {};\n",
    "a.h": '#pragma once\n#include "spare.h"\nstruct A : Base {};\n',
    "main.cpp": '#include "base.h"\n#include "spare.h"\n#include "a.h"\nA a;\nSpare s;\n',
}


def run_doxygen(code, output, lines):
    """Doxygen's own defaults, less the LaTeX and the pictures, which only take time."""
    output.mkdir(parents=True)
    doxyfile = f"RECURSIVE = YES\nGENERATE_LATEX = NO\nHAVE_DOT = NO\nOUTPUT_DIRECTORY = {output}\n"
    line = [program("doxygen"), "-"]
    subprocess.run(
        line, input=(doxyfile + lines).encode(), cwd=code, check=True, capture_output=True
    )


def internal_faults(home):
    return query(home, "from diagnostics where message like '%unexpected%'")


def traceback_named_in(message):
    return Path(re.search(r"The traceback is in (\S+\.txt)", message)[1]).read_text()


@pytest.fixture(scope="module")
def leveldb(tmp_path_factory):
    program("apt-get", "DOXTREND_DEBIAN_SOURCES")
    return fetch(PACKAGES["leveldb"], tmp_path_factory.mktemp("debian"))


@pytest.mark.parametrize("doxyfile", DOXYFILES)
def test_real_code_reaches_the_main_tables(leveldb, tmp_path, home, doxyfile):
    run_doxygen(leveldb, tmp_path / "docs" / "1.0", DOXYFILES[doxyfile])
    shutil.copytree(tmp_path / "docs" / "1.0", tmp_path / "docs" / "1.1")
    assert build(home, tmp_path / "docs").errors == internal_faults(home) == []
    for table in MAIN_TABLES:
        assert "include/leveldb/slice.h" in column(home, f"select path from {table}")
    assert ("include/leveldb/status.h", "include/leveldb/slice.h") in edges(home)


def test_a_source_without_a_listing_leaves_the_cuts_below_it_unknown(tmp_path, home):
    build(home, documented(tmp_path, NOT_SELF_CONTAINED, SOURCE_BROWSER="NO"))
    assert query(home, "select reason from include_advice where includer = 'a.h'") == [
        ("unknown: main.cpp reaches it, and its code or includes are not known",)
    ]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    check_out("1.3", folder / "code")
    write_files(folder / "code" / "src", NOT_SELF_CONTAINED)
    lines = f"{ALL}SOURCE_BROWSER = YES\nINCLUDE_PATH = include\nSEARCHENGINE = NO"
    run_doxygen(folder / "code", folder / "1.0", lines)
    return folder / "1.0" / "html"


@settings(max_examples=12)
@given(st.randoms(use_true_random=True), st.sampled_from([0.03, 0.2, 0.5, 0.9]))
def test_any_files_may_be_missing(site, random, share):
    with tempfile.TemporaryDirectory() as name:
        for release in ("1", "2"):
            copy = shutil.copytree(site, Path(name, "docs", release))
            for path in sorted(copy.glob("*.html")):
                if random.random() < share:
                    path.unlink()
        assert build(Path(name, "home"), Path(name, "docs")).errors == []
        assert internal_faults(Path(name, "home")) == []


def fail(*_):
    raise KeyError("a planted fault")


def test_advice_that_fails_takes_nothing_else(tmp_path, monkeypatch):
    history = project_of(a_c="a.h", a_h="b.h", b_h=""), project_of(a_c="a.h", a_h="", b_h="")
    whole = build_history(tmp_path / "whole", *history)
    with monkeypatch.context() as patch:
        patch.setattr(Advisor, "advise_all", fail)
        home = build_history(tmp_path, *history)
    for table in MAIN_TABLES:
        assert query(home, f"from {table} order by all") == query(
            whole, f"from {table} order by all"
        )
    assert column(home, "select distinct verdict from include_advice") == ["unknown"]
    (message,) = column(home, "select message from diagnostics where message like 'No include%'")
    assert "in fail\n" in traceback_named_in(message)
    assert "a planted fault" in doxtrend(home, "cuts").err
    assert build(home).derived == "cuts for 1 release, splits for 1 release"
    assert dump(home) == dump(whole) and not build(home).was_needed


def test_a_release_that_cannot_be_measured_is_left_out_until_it_can(tmp_path, monkeypatch):
    history = [project_of(a_c="a.h", a_h=""), project_of(b_h=""), project_of(a_c="", a_h="")]
    measure = figures.measure
    with monkeypatch.context() as patch:
        patch.setattr(
            figures, "measure", lambda j: fail() if j.placed.key[1] == "2" else measure(j)
        )
        home = build_history(tmp_path, *history)
    sql = "select release, previous_release from releases order by ordinal"
    assert query(home, sql) == [("1", None), ("3", "1")] and "release_failed" in codes(home)
    assert build(home).errors == [] and query(home, sql)[-1] == ("3", "2")


def test_a_scan_that_fails_takes_only_the_names_of_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr(scans, "scan_names", fail)
    home = build_history(tmp_path, {"never_seen.h": "int never_seen;\n"})
    assert query(home, "select depth from include_depth") == [(0,)]
    ((path, message),) = query(
        home, "select path, message from diagnostics where code = 'advice_failed'"
    )
    assert path == "never_seen.h" and "a planted fault" in traceback_named_in(message)


def test_a_fault_in_reading_or_in_a_command_names_its_traceback(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "read_doxygen_output", fail)
    home = build_history(tmp_path, project_of(a_h=""))
    assert "in extract\n" in traceback_named_in(*column(home, "select message from diagnostics"))
    monkeypatch.setattr("doxtrend.pipeline.cli.commands.status.load_settings", fail)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = doxtrend(home, "status")
    assert result.status == 1 and "in status\n" in traceback_named_in(result.err)


def test_white_space_in_a_macro_is_not_taken_for_no_change(tmp_path):
    def release(space):
        size = f'#include "limit.h"\n#define SIZE{space}(Limit)\nint table[SIZE];\n'
        return {"limit.h": "enum { Limit = 4 };\n", "size.h": size, "a.c": '#include "size.h"\n'}

    build_history(tmp_path, release(""))
    scan_cache._remembered.clear()  # A later run is another process.
    home = build_history(tmp_path, release(""), release(" "), settings="advice = 'all'")
    sql = "select verdict from include_advice where included = 'limit.h' order by release"
    assert column(home, sql) == ["unused", "needed"]


def test_maps_alone_leave_out_what_a_cut_graph_cannot_show(tmp_path, home):
    """The boxes of a.c's graph ascend from all.h into its children, as if a.c had them too."""
    program("dot")
    leaves = {f"leaf{n}.h": "int leaf;\n" for n in range(45)}
    files = leaves | {"wide.h": "".join(f'#include "{name}"\n' for name in leaves)}
    files |= {f"part{n}.h": "int part;\n" for n in range(6)}
    files["all.h"] = "".join(
        f'#include "{n}.h"\n' for n in ("wide", *(f"part{n}" for n in range(6)))
    )
    files |= {f"{name}.c": '#include "all.h"\n' for name in "abc"}
    site = documented(tmp_path, files, HAVE_DOT="YES", DIRECTORY_GRAPH="NO")
    build(tmp_path / "whole", site)
    maps = {path.name: path.read_bytes() for path in site.glob("html/*incl.map")}
    build(home, write_files(tmp_path / "maps" / "1.0", maps))
    assert edges(home) == edges(tmp_path / "whole")
