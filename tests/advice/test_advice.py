"""Verdicts on small projects, with the compiler as the judge of every patch."""

import shutil

import polars as pl
import pytest

from benchmarks.compiler import Trial, cuts
from benchmarks.real_code import PACKAGES, Compiler, fetch
from doxtrend.pipeline.advice import effort, survey
from tests.support.documenting import documented
from tests.support.harness import (
    REPOSITORY,
    build,
    build_history,
    column,
    doxtrend,
    finish,
    program,
    query,
    start,
    write_files,
)
from tests.support.programs import apply_patch, runs

CODE = {
    "include/graph.hpp": """#pragma once
#include <map>
#include "layer.hpp"
namespace net {
template <typename T, int N> struct Slots { T all[N]; };
class Graph {
public:
    int size() const { return int(layers.size()); }
    std::map<int, Layer> layers;
};
}
""",
    "include/layer.hpp": "#pragma once\nnamespace net { struct Layer { int id; }; }\n",
    "include/runner.hpp": """#pragma once\r
#include <algorithm>\r
#include <ostream>\r
#include <sstream>\r
\r
#include "graph.hpp"\r
\r
namespace net {\r
\r
struct Runner {\r
    Graph* graph;\r
    Slots<int, 2>* slots;\r
    void print(std::ostream& to);\r
};\r
\r
}\r
""",
    "src/runner.cpp": """#include "runner.hpp"
void net::Runner::print(std::ostream& to) { std::ostringstream text; to << graph->size(); }
""",
    "src/plain.cpp": '#include "runner.hpp"\nnet::Runner runner;\n',
    "src/other.cpp": '#include "runner.hpp"\nint count(net::Runner& r) { return r.graph->size(); }\n',
    "src/dense.hpp": '#pragma once\n#include "layer.hpp"\nstruct Dense : net::Layer {};\n',
    "src/narrow.cpp": '#include "graph.hpp"\n#include "dense.hpp"\nDense dense;\n',
    "src/one.cpp": '#include "graph.hpp"\nnet::Layer layer;\n',
    "src/errors.h": """#pragma once
#include <stddef.h>
#define ERRORS(X) X(TOO_BIG)
enum Error {
#define ITEM(name) E_##name,
    ERRORS(ITEM)
};
""",
    "src/fail.cpp": '#include "errors.h"\nsize_t fail() { return E_TOO_BIG; }\n',
    "src/config.h": "#define HAS_LOG 1\n",
    "src/all.hpp": '#include "graph.hpp"\n#include "runner.hpp"\n',
    "src/equal.hpp": '#include "layer.hpp"\ninline bool operator==(net::Layer, net::Layer) { return true; }\n',
    "src/sizes.inc": "1, 2, 3\n",
    "src/careful.cpp": """#include "config.h"
#include <cstring>
#include <deque> // IWYU pragma: keep
#include <list>
#include <linux/limits.h>
#include "equal.hpp"
#define SAME(a, b) (std::strcmp(a, b) == 0)
#if !HAS_LOG
std::list<int> elsewhere;
#endif
int sizes[] = {
#include "sizes.inc"
};
""",
}
VERDICTS = {
    ("include/runner.hpp", "algorithm"): "unused: uses nothing",
    (
        "include/runner.hpp",
        "include/graph.hpp",
    ): "declare: uses Graph, Slots only by pointer or reference; 2 sources",
    ("src/one.cpp", "include/graph.hpp"): "narrow: uses only Layer, from layer.hpp",
    ("src/dense.hpp", "include/layer.hpp"): "needed: base class Layer",
    ("include/graph.hpp", "map"): "needed: uses std::map",
    ("src/runner.cpp", "include/runner.hpp"): "needed: it is the source's own header",
    ("src/fail.cpp", "src/errors.h"): "needed: may use what a macro makes of TOO_BIG",
    ("src/all.hpp", "include/graph.hpp"): "needed: all.hpp is an umbrella",
    ("src/careful.cpp", "src/config.h"): "needed: it is a configuration header",
    ("src/careful.cpp", "cstring"): "needed: uses std::strcmp",
    ("src/careful.cpp", "deque"): "needed: an IWYU pragma",
    ("src/careful.cpp", "list"): "needed: uses std::list",
    ("src/careful.cpp", "linux/limits.h"): "unknown: the names of <linux/limits.h> are not known",
    ("src/careful.cpp", "src/equal.hpp"): "needed: it gives only operators",
    ("src/careful.cpp", "src/sizes.inc"): "needed: its text is pasted in",
}
UNITS = [path for path in CODE if path.endswith(".cpp")]


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("advice")
    build(folder / "home", write_files(folder / "code", CODE), from_source=True)
    return folder / "home", folder / "code"


def reasons(home):
    return {
        row[:2]: row[2]
        for row in query(home, "select includer, included, reason from include_advice")
    }


def patched(analysed, folder, *flags):
    home, code = analysed
    shutil.copytree(code, folder)
    return Compiler(folder, "-Iinclude"), apply_patch(home, folder, *flags)


def test_verdicts(analysed):
    found = reasons(analysed[0])
    assert {edge: found[edge][: len(start)] for edge, start in VERDICTS.items()} == VERDICTS
    sql = "select is_public, users_lose from include_advice where included = 'algorithm'"
    assert query(analysed[0], sql) == [(True, ["algorithm"])]


@pytest.mark.parametrize(
    ("age", "output"),
    [("OLD", {}), ("NEW", {}), ("NEW", {"GENERATE_HTML": "NO", "GENERATE_XML": "YES"})],
)
def test_listings_give_the_same_advice(analysed, tmp_path, home, age, output):
    settings = {"INCLUDE_PATH": "include", "FILE_PATTERNS": "*.h *.hpp *.cpp *.inc"}
    build(home, documented(tmp_path, CODE, age, **settings, **output))
    assert reasons(home) == reasons(analysed[0])
    assert "left out" not in patched((home, analysed[1]), tmp_path / "patched")[1]


def test_each_cut_and_the_whole_patch_compile_and_save_what_they_claim(analysed, tmp_path):
    before = sum(map(Compiler(analysed[1], "-Iinclude").bytes_of, UNITS))
    ranks = [cut["rank"] for cut in doxtrend(analysed[0], "cuts", "--format", "json").json]
    assert len(ranks) >= 4
    for number, flags in enumerate([*(("--rank", rank) for rank in ranks), ()]):
        compiler, said = patched(analysed, tmp_path / str(number), *flags)
        assert list(filter(None, map(compiler.error_in, UNITS))) == []
        claimed = int(said.split("saves ")[1].split()[0].replace(",", ""))
        assert before - sum(map(compiler.bytes_of, UNITS)) == pytest.approx(claimed, rel=0.1)
    assert runs(write_files(compiler.code, {"main.cpp": "int main() {}\n"}), "-Iinclude") == 0
    assert (compiler.code / "include/runner.hpp").read_bytes().decode().split("\r\n")[:9] == [
        "#pragma once",
        "#include <iosfwd>",
        "",
        "namespace net {",
        "",
        "class Graph;",
        "template <typename T, int N> struct Slots;",
        "",
        "struct Runner {",
    ]


def test_choosing_cuts(analysed, tmp_path):
    def listed(*flags):
        return doxtrend(analysed[0], "cuts", "--format", "json", *flags).json

    every, (whole,) = listed(), column(analysed[0], "select build_bytes from release_summary")
    assert listed("--rank", "1,3-4") == [every[0], *every[2:4]]
    assert [] != listed("--private") == [cut for cut in every if not cut["is_public"]] != every
    large = [cut for cut in every if cut["net_bytes"] >= whole / 10]
    assert [] != listed("--min-saving", 10) == large != every
    assert "in public headers" not in patched(analysed, tmp_path / "a", "--private")[1]
    assert "has 2 cuts" in patched(analysed, tmp_path / "b", "--rank", "1-2")[1]
    assert "public is a guess" in doxtrend(analysed[0], "cuts").err
    for wrong in ("0", "3-1", "1,,2", "x", "999"):
        assert doxtrend(analysed[0], "cuts", "--rank", wrong).status == 2


@pytest.mark.parametrize(
    ("folder", "spelled", "main", "is_public"),
    [("src/net", "net/", True, True), ("src", "", False, True), ("src", "", True, False)],
)
def test_public_headers_without_an_include_folder(tmp_path, home, folder, spelled, main, is_public):
    files = {
        f"{folder}/{name}.h": "#include <vector>\nint a();\n" for name in ("api", "internal/x")
    }
    files[f"{folder}/a.cpp"] = f'#include "{spelled}api.h"\n' + "int main() {}\n" * main
    build(home, write_files(tmp_path / "code", files), from_source=True)
    sql = "select is_public from include_advice where included = 'vector' order by includer"
    assert column(home, sql) == [is_public, False]


def test_a_file_that_differs_keeps_its_cuts_out(analysed, tmp_path):
    code = shutil.copytree(analysed[1], tmp_path / "code")
    write_files(code, {"src/one.cpp": CODE["src/one.cpp"] + "net::Graph graph;\n"})
    result = finish(start(analysed[0], "cuts", "--patch", code))
    assert "src/one.cpp differs from the analysed release" in result.err
    assert "one.cpp" not in result.out and "runner.hpp" in result.out


@pytest.mark.parametrize("form", ["table", "csv", "markdown"])
def test_cuts_in_every_format(sample, form):
    assert (
        "json.hpp"
        in doxtrend(sample, "cuts", "--release", "1.3", "--limit", 1, "--format", form).out
    )


def test_the_store_has_names_and_no_code(analysed):
    packs = map(pl.read_parquet, analysed[0].glob("store/packs/p/*"))
    text = "".join(
        names for pack in packs if pack["value"].dtype == pl.String for names in pack["value"]
    )
    assert "Runner" in text and "return" not in text and "layers.size" not in text


def test_reasons_do_not_depend_on_the_order_of_sets(tmp_path):
    types = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"]
    home = build_history(
        tmp_path,
        {
            "types.h": "".join(f"struct {name} {{ int n; }};\n" for name in types),
            "make.h": "".join(f"struct {name};\n{name} make{name}();\n" for name in types),
            "a.cpp": '#include "make.h"\n#include "types.h"\nvoid f() {\n'
            + "".join(f"make{name}();\n" for name in types)
            + "}\n",
        },
    )
    assert query(home, "select symbols from include_advice where included = 'types.h'") == [
        (types,)
    ]


@pytest.mark.parametrize(
    ("module", "limit", "judged"), [(effort, "MAX_STEPS", ["regex"]), (survey, "MAX_INCLUDES", [])]
)
def test_past_a_limit_the_dearest_come_first(tmp_path, monkeypatch, module, limit, judged):
    monkeypatch.setattr(module, limit, 5 if judged else 1)
    files = {"a.cpp": "#include <cstdio>\nint a;\n", "b.cpp": "#include <regex>\nint b;\n"}
    home = build_history(tmp_path, files)
    assert column(home, "select included from include_advice where verdict != 'unknown'") == judged
    assert f"{2 - len(judged)} of its 2 includes have no verdict" in doxtrend(home, "cuts").err


def test_a_header_that_holds_an_implementation_is_needed(tmp_path):
    files = {
        "api.h": "int start();\nextern int calls;\n",
        "start-inl.h": "API_INLINE int start() { return 1; }\n",
        "data.h": "int calls = 0;\n",
        "one.h": "int one();\n#ifdef ONE_IMPLEMENTATION\nint one() { return 1; }\n#endif\n",
        "helpers.h": "inline int start(int n) { return n; }\n",
        "lib.cpp": '#include "start-inl.h"\n#include "data.h"\n#define ONE_IMPLEMENTATION\n'
        '#include "one.h"\n#include "helpers.h"\nint version;\n',
    }
    assert {b: why for (_, b), why in reasons(build_history(tmp_path, files)).items()} == {
        "start-inl.h": "needed: it defines start, which other files link to",
        "data.h": "needed: it defines calls, which other files link to",
        "one.h": "needed: lib.cpp defines ONE_IMPLEMENTATION for it",
        "helpers.h": "unused: uses nothing that only this brings",
    }


@pytest.mark.parametrize(
    "use",
    [
        "typedef list_of(int) numbers;",
        "struct Box { list_of(int) numbers; };",
        "template <typename F = lib::Factory> void make();",
        "struct Box { template <typename F = lib::Factory> void make(); };",
    ],
)
def test_a_name_in_an_odd_place_is_a_use(tmp_path, use):
    files = {
        "given.h": "#define list_of(type) type*\nnamespace lib { struct Factory {}; }\n",
        "user.h": f'#include "given.h"\n{use}\n',
        "main.cpp": '#include "user.h"\nint main() {}\n',
    }
    assert reasons(build_history(tmp_path, files))["user.h", "given.h"].startswith("needed")


def test_a_header_that_does_not_stand_alone_is_not_moved(tmp_path):
    files = {
        "types.h": "typedef int word;\n",
        "inlines.h": "static word twice(word n) { return 2 * n; }\n",
        "main.h": '#include "types.h"\n#include "inlines.h"\nword start(void);\n',
        "a.c": '#include "main.h"\nword start(void) { return twice(1); }\n',
        "b.c": '#include "main.h"\nword other(void) { return start(); }\n',
    }
    reason = reasons(build_history(tmp_path, files))["main.h", "inlines.h"]
    assert reason == "unknown: a.c would need inlines.h, which does not stand alone"


@pytest.mark.slow
def test_a_real_project(tmp_path):
    program("dpkg-source")
    program("deb-src", "DOXTREND_DEBIAN_SOURCES")
    package = PACKAGES["libuv1"]
    found = cuts(Trial(package, fetch(package, REPOSITORY / ".tools" / "debian"), tmp_path))
    assert (found["compile"], found["whole patch"]) == ("10 of 10", "compiles")
    assert int(found["save as claimed"].split()[0]) >= 8
