"""The sample library through real Doxygen, in several versions and with many settings."""

import shutil

import pytest

from sample.regenerate import check_out, document
from tests.support.harness import build, codes, column, edges, program, query

GRAPHS = {"HAVE_DOT": "YES", "CLASS_GRAPH": "NO", "COLLABORATION_GRAPH": "NO"}
GRAPHS |= {"DIRECTORY_GRAPH": "NO", "GRAPHICAL_HIERARCHY": "NO", "DOT_CLEANUP": "NO"}
SETTINGS = {
    "plain": {},
    "xml": {"GENERATE_HTML": "NO", "GENERATE_XML": "YES"},
    "subdirs": {"CREATE_SUBDIRS": "YES", "CASE_SENSE_NAMES": "NO", "GENERATE_TREEVIEW": "YES"},
    "short_names": {"SHORT_NAMES": "YES", "HTML_FILE_EXTENSION": ".xhtml"},
    "french": {"OUTPUT_LANGUAGE": "French", "TAB_SIZE": "2", "PROJECT_NAME": '"Le: faucon"'},
    "japanese": {"OUTPUT_LANGUAGE": "Japanese", "STRIP_CODE_COMMENTS": "NO"},
    "bare_names": {"FULL_PATH_NAMES": "NO"},
    "absolute": {"STRIP_FROM_PATH": "/nowhere", "DISABLE_INDEX": "YES"},
    "listings_only": {"SHOW_INCLUDE_FILES": "NO", "HTML_OUTPUT": "docs"},
}


@pytest.fixture(scope="module", params=["OLD", "NEW"])
def doxygen(request):
    return program("doxygen", f"DOXTREND_{request.param}_DOXYGEN")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources") / "kestrel"
    check_out("1.4", folder)
    return folder


def test_settings_and_versions_make_no_churn(sources, sample, tmp_path, home):
    versions = [program("doxygen", f"DOXTREND_{age}_DOXYGEN") for age in ("OLD", "NEW")]
    runs = [(name, doxygen) for name in SETTINGS for doxygen in versions]
    for number, (name, doxygen) in enumerate(runs, start=1):
        document(sources, tmp_path / "docs" / f"{number}.0-{name}", doxygen, **SETTINGS[name])
    build(home, tmp_path / "docs")
    assert query(home, "from diagnostics where severity != 'info'") == []
    assert query(home, "select count(*), count(distinct doxygen_version) from releases") == [
        (len(runs), 2)
    ]
    assert query(home, "from churn where status is distinct from 'unchanged'") == []
    assert query(home, "from include_changes") == []
    sql = "select distinct files, includes, max_depth, build_cost, cycles from release_summary"
    assert query(home, sql) == query(sample, f"{sql} where release = '1.4'")
    assert edges(home, "1.0-plain") == edges(sample, "1.4")


@pytest.fixture(scope="module")
def drawn(doxygen, sources, tmp_path_factory):
    program("dot")
    output = tmp_path_factory.mktemp("drawn")
    svg = {"DOT_IMAGE_FORMAT": "svg", "INTERACTIVE_SVG": "YES"}
    document(sources, output / "svg", doxygen, **GRAPHS, **svg)
    document(sources, output / "png", doxygen, **GRAPHS, SHOW_INCLUDE_FILES="NO")
    return output


@pytest.mark.parametrize(
    ("pattern", "evidence"),
    [
        ("svg/html/*.dot", "dot"),
        ("svg/html/*.svg", "svg"),
        ("png/html/*.map", "map"),
        ("png/html/*pp.html", "map"),
    ],
)
def test_graphs_alone(drawn, sample, tmp_path, home, pattern, evidence):
    (tmp_path / "1.4").mkdir()
    for path in drawn.glob(pattern):
        shutil.copy(path, tmp_path / "1.4")
    build(home, tmp_path / "1.4")
    assert column(home, "select distinct evidence from includes") == [evidence]
    assert edges(home) <= edges(sample, "1.4")
    if edges(home) != edges(sample, "1.4"):  # Old inline maps have neither edges nor numbers.
        assert pattern.endswith(".html")
        assert column(home, "select is_exact from release_summary") == [False]


def test_graphs_are_not_opened_where_pages_tell_all(drawn, tmp_path, home):
    shutil.copytree(drawn / "svg", tmp_path / "1.4")
    for path in (tmp_path / "1.4").glob("html/*__incl.*"):
        path.write_text("would be reported as damaged")
    build(home, tmp_path / "1.4")
    assert column(home, "select evidence from releases") == [["page", "listing"]]
    assert codes(home) == set()


@pytest.mark.parametrize("settings", ["plain", "xml", "subdirs", "french"])
def test_odd_names_and_directives(doxygen, tmp_path, home, settings):
    files = {
        "src/main.c": '#include "a b.h"\n#include "größe.h"\n#include <Core>\n#include <time.h>\n'
        '// #include "unused.h"\n/*\n#include "unused.h"\n*/\n'
        'const char *s = "#include <unused.h>";\n'
        '#ifdef _WIN32\n#include "win.h"\n#endif\n',
        "include/a b.h": "int a;\n",
        "include/größe.h": "int g;\n",
        "include/Core": '#include "a b.h"\nint c;\n',
        "include/time.h": "#include <time.h>\nint t;\n",
        "include/win.h": "int w;\n",
        "include/unused.h": '/** @file\n@code\n#include "win.h"\n@endcode\n*/\nint u;\n',
        "include/notes.md": "# Notes\n",
    }
    for path, text in files.items():
        (tmp_path / "lib" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lib" / path).write_text(text, encoding="utf-8")
    odd = {"FILE_PATTERNS": "*", "EXTENSION_MAPPING": "no_extension=C++"}
    document(tmp_path / "lib", tmp_path / "1.0", doxygen, **SETTINGS[settings], **odd)
    build(home, tmp_path / "1.0")
    assert set(column(home, "select path from files")) == files.keys() - {"include/notes.md"}
    assert edges(home) == {("include/Core", "include/a b.h")} | {
        ("src/main.c", f"include/{name}") for name in ("a b.h", "größe.h", "Core", "time.h")
    }
    assert query(home, "select includer, included, line from inactive_includes") == [
        ("src/main.c", "include/win.h", 11)
    ]
    assert query(home, "select code, path from diagnostics") == [("self_include", "include/time.h")]


def test_a_custom_header_changes_nothing(doxygen, sources, sample, tmp_path, home):
    (tmp_path / "head.html").write_text(
        '<html><head><meta charset="utf-8"><title>Our docs</title></head><body>\n'
        '<!--#include virtual="/menu.html" --><h1>Welcome</h1>'
        '<code>#include "all.hpp"</code><br/>\n<div>'
    )
    document(sources, tmp_path / "1.4", doxygen, HTML_HEADER=str(tmp_path / "head.html"))
    build(home, tmp_path / "1.4")
    assert edges(home) == edges(sample, "1.4")
