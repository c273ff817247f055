"""Code that misleads Doxygen or its readers. The graph is right, or it is not called exact."""

import re
import shutil
import tarfile

import pytest

from tests.support.documenting import documented
from tests.support.harness import build, codes, column, doxtrend, edges, program, query

LAYOUT = """<doxygenlayout version="1.0"><file>
<detaileddescription visible="yes" title=""/><includes visible="yes"/><sourcelink visible="yes"/>
</file></doxygenlayout>"""


def guarded(name, body):
    return f"#ifndef {name}\n#define {name}\n{body}\n#endif\n"


CASES = {
    "a name like a folder's page": (
        {"run.c": '#include "dir_cache.h"', "dir_cache.h": '#include "key.h"', "key.h": "int k;"},
        "run.c>dir_cache.h dir_cache.h>key.h",
        {},
    ),
    "hidden by cond": (
        {
            "top.h": guarded("TOP", '/** \\cond */\n#include "low.h"\n/** \\endcond */'),
            "low.h": "int l;",
        }
        | {"use.c": '#include "top.h"'},
        "use.c>top.h top.h>low.h",
        {},
    ),
    "after a digit separator": (
        {
            "every.hpp": guarded("EVERY", '#include "mask.hpp"\n#include "name.hpp"'),
            "mask.hpp": guarded("MASK", "#define TOP(v) (v & 0xAB'CD'EF'01)\nint mask();"),
            "name.hpp": "int name();",
        },
        "every.hpp>mask.hpp every.hpp>name.hpp",
        {},
    ),
    "a namesake of a system header": (
        {"os/signal.h": "int s;", "a.c": '#include "os/signal.h"', "b.c": "#include <signal.h>"},
        "a.c>os/signal.h",
        {},
    ),
    "spelled for Windows": (
        {
            "io/Port.h": "int p;",
            "pch.h": "int c;",
            "a.cpp": '#include "PCH.h"\n#include "IO\\port.h"',
        },
        "a.cpp>pch.h a.cpp>io/Port.h",
        {},
    ),
    "after a comment, and on two lines": (
        {
            "x.h": "int x;",
            "y.h": "int y;",
            "a.c": '/**/ # include "x.h" // x\n#include \\\n "y.h"\n',
        },
        "a.c>x.h a.c>y.h",
        {"SHOW_INCLUDE_FILES": "NO"},
    ),
    "Objective-C": (
        {
            "Cell.m": '#import "Cell.h"\n@implementation Cell\n@end',
            "Cell.h": "@interface Cell\n@end",
        },
        "Cell.m>Cell.h",
        {"SOURCE_BROWSER": "NO"},
    ),
    "a layout of its own": (
        {
            "door.h": '/** @file\n * @brief A door.\n *\n * It opens. */\n#include "hinge.h"\n',
            "hinge.h": "int h;",
            "a.c": '#include "door.h"',
            "DoxygenLayout.xml": LAYOUT,
        },
        "a.c>door.h door.h>hinge.h",
        {},
    ),
    "a header with a title": (
        {
            "a.c": '#include "b.h"',
            "b.h": "int b;",
            "top.html": "<html><head><title>$title</title></head><body><div>"
            '<div class="title">Us</div>',
        },
        "a.c>b.h",
        {"HTML_HEADER": "top.html"},
    ),
    "another extension": (
        {"a.c": '#include "b.h"', "b.h": "int b;"},
        "a.c>b.h",
        {"HTML_FILE_EXTENSION": ".aspx"},
    ),
    "DocBook beside it": (
        {"a.c": '#include "b.h"', "b.h": "int b;"},
        "a.c>b.h",
        {"GENERATE_DOCBOOK": "YES"},
    ),
    "modules": (
        {
            "shape.cppm": "export module geometry.shape;\nexport int sides();\n",
            "unit.h": "int unit();\n",
            "a.cpp": 'import "unit.h";\nimport geometry.shape;\n#include <vector>\nint main();\n',
        },
        "a.cpp>unit.h a.cpp>shape.cppm",
        {"FILE_PATTERNS": "*.cpp *.h *.cppm", "EXTENSION_MAPPING": "cppm=C++"},
    ),
}


@pytest.mark.parametrize("age", ["OLD", "NEW"])
@pytest.mark.parametrize("case", CASES)
def test_the_graph_is_right(tmp_path, home, case, age):
    files, wanted, settings = CASES[case]
    build(home, documented(tmp_path, files, age, **settings))
    assert edges(home) == {tuple(edge.split(">")) for edge in wanted.split()}
    assert "damaged_file" not in codes(home)
    assert query(home, "from inactive_includes") == []


@pytest.mark.parametrize("age", ["OLD", "NEW"])
@pytest.mark.parametrize(
    "text",
    [
        '#define WHICH "b.hpp"\n#include WHICH\n',
        '#if defined(__cplusplus) && __cplusplus >= 201103L\n#include "b.hpp"\n#endif\n',
    ],
)
def test_what_the_output_cannot_tell_is_not_exact(tmp_path, home, age, text):
    files = {"a.hpp": text, "b.hpp": "int b;", "a.cpp": '#include "a.hpp"'}
    build(home, documented(tmp_path, files, age))
    (is_exact,) = column(home, "select is_exact from release_summary")
    assert ("a.hpp", "b.hpp") in edges(home) or (
        not is_exact and "uncertain_includes" in codes(home)
    )


def test_a_source_in_a_header_is_no_unit_and_fortran_no_header(tmp_path, home):
    files = {"a.cpp": '#include "t.hpp"', "t.hpp": '#include "t.cpp"', "t.cpp": "int t;"}
    files |= {"solver.f95": "module solver\nend module\n", "mesh.f08": "module mesh\nend module\n"}
    build(home, documented(tmp_path, files))
    assert query(home, "select path, is_unit from files") == [
        ("a.cpp", True),
        ("t.cpp", False),
        ("t.hpp", False),
    ]


@pytest.mark.parametrize("output", [{}, {"GENERATE_HTML": "NO", "GENERATE_XML": "YES"}])
def test_a_file_of_a_tag_file_is_external(tmp_path, home, output):
    tags = tmp_path / "base.tag"
    documented(tmp_path, {"base/config.h": "int base;"}, name="base", GENERATE_TAGFILE=tags)
    files = {
        "own/config.h": "int own;",
        "a.c": '#include "base/config.h"',
        "b.c": '#include "own/config.h"',
    }
    search = f". {tmp_path / 'code-base'}"
    build(
        home, documented(tmp_path, files, TAGFILES=f"{tags}=../base", INCLUDE_PATH=search, **output)
    )
    assert edges(home) == {("b.c", "own/config.h")}


def test_minified_pages_read_as_doxygens_own(tmp_path, home):
    files = {"a.c": '#include "b.h"\nint a;\n', "b.h": "#include <stdio.h>\nint b;\nint c;\n"}
    site = shutil.copytree(documented(tmp_path, files), tmp_path / "docs" / "2.0")
    for page in site.rglob("*.html"):
        text = re.sub(r"<!--.*?-->|</(?:li|td|tr|p)>", "", page.read_text(), flags=re.DOTALL)
        page.write_text(re.sub(r'="([\w.-]+)"(?=[ >])', r"=\1", text).replace(">\n<", "><"))
    build(home, tmp_path / "docs")
    assert (
        len(query(home, "select distinct files, build_cost, build_bytes from release_summary")) == 1
    )
    assert column(home, "select distinct status from churn") == ["unchanged"]


def test_the_last_member_of_an_updated_tar_counts(tmp_path, home):
    old = documented(tmp_path, {"a.c": '#include "b.h"', "b.h": "int b;", "c.h": "int c;"})
    new = documented(
        tmp_path, {"a.c": '#include "c.h"', "b.h": "int b;", "c.h": "int c;"}, name="2"
    )
    for site in (old, new):
        with tarfile.open(tmp_path / "1.0.tar", "a") as archive:
            archive.add(site, ".")
    build(home, tmp_path / "1.0.tar")
    assert (edges(home), codes(home)) == ({("a.c", "c.h")}, set())


def test_every_comparison_has_one_rule(tmp_path, home):
    files = {
        "a.h": '#ifdef LOOP\n#include "b.h"\n#endif\nint a;',
        "b.h": '#include "a.h"',
        "m.c": '#include "b.h"',
    }
    for name, lists in (("1.0", "YES"), ("1.1", "YES"), ("1.2", "NO")):
        documented(tmp_path, files, name=name, SHOW_INCLUDE_FILES=lists)
    build(home, tmp_path / "docs")
    assert ("a.h", "b.h") in edges(home, "1.2")
    assert (
        query(home, "from include_changes") == query(home, "from include_cycles where is_new") == []
    )
    for pair in (("1.1", "1.2"), ("1.0", "1.2"), ("1.2", "1.0")):
        answer = doxtrend(home, "diff", *pair, "--format", "json").json
        assert answer["added_includes"] == answer["removed_includes"] == answer["new_cycles"] == []
        assert query(home, "from include_diff('p', ?, ?)", *pair) == []


@pytest.mark.parametrize("most_boxes", [50, 8])
def test_maps_of_a_library_with_an_umbrella_header(tmp_path, most_boxes):
    program("dot")
    files = {"base.h": "#include <stddef.h>\n", "types.h": '#include "base.h"\n'}
    for n in range(12):
        below = f'#include "part{n - 1}.h"\n' if n % 3 else ""
        files[f"part{n}.h"] = f'#include "types.h"\n{below}int part{n};\n'
        files[f"use{n}.c"] = '#include "all.h"\n' + "#include <stdio.h>\n" * (n % 2)
    files["all.h"] = "".join(f'#include "part{n}.h"\n' for n in range(12))
    graphs = {"HAVE_DOT": "YES", "DOT_CLEANUP": "NO", "DOT_GRAPH_MAX_NODES": most_boxes}
    site = documented(tmp_path, files, **graphs)
    (tmp_path / "maps").mkdir()
    for path in site.rglob("*incl.map"):
        shutil.copy(path, tmp_path / "maps")
    build(tmp_path / "truth", site)
    build(tmp_path / "read", tmp_path / "maps")
    true, found = edges(tmp_path / "truth"), edges(tmp_path / "read")
    assert len(found & true) >= 0.95 * len(found) > 0
    assert found == true or column(tmp_path / "read", "select is_exact from release_summary") == [
        False
    ]
