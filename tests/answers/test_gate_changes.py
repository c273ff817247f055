"""Ordinary changes that a gate can misjudge, each in a repository of its own."""

import os
import shutil
import tarfile
import zipfile

import pytest

from tests.support.documenting import documented
from tests.support.harness import build, doxtrend, program, query, write_files
from tests.support.repository import commit, git

CORE = "#pragma once\n#include <vector>\nstruct Core { std::vector<int> all; };\n"
CODE = {"include/core.hpp": CORE, "src/a.cpp": '#include "core.hpp"\nCore a;\n'}
BYTES = "build_bytes_growth_percent = 5"


def changed(folder, files, change):
    commit(write_files(folder / "lib", files))
    return write_files(folder / "lib", change)


def check(checkout, budgets, *flags, form="json"):
    config = write_files(checkout.parent, {"gate.toml": f"[budgets]\n{budgets}"}) / "gate.toml"
    line = ("--from-source", "--baseline", "HEAD", "--config", config, "--format", form, *flags)
    return doxtrend(checkout.parent / "no-home", "check", checkout, *line)


def blamed(answer):
    return [(e["includer"], e["included"]) for v in answer["violations"] for e in v["includes"]]


def places(log):
    results = log["runs"][0]["results"]
    return {r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in results}


@pytest.mark.parametrize(
    ("rule", "move", "expected"),
    [
        ("forbidden_includes = [{from = 'include', name = 'regex'}]", "u.h", ("include/u.h", "regex")),
        ("forbidden_dependencies = [{from = 'include', to = 'src'}]", "u.h", ("include/u.h", "src/v.h")),
        ("forbidden_dependencies = [{from = 'src', to = 'include'}]", "v.h", ("src/u.h", "include/v.h")),
        ("forbidden_includes = [{name = 'regex'}]", "u.h", None),
    ],
)  # fmt: skip
def test_a_move_is_new_where_it_breaks_a_rule(tmp_path, rule, move, expected):
    files = {"src/u.h": '#include <regex>\n#include "v.h"\nint u;\n', "src/v.h": "int v;\n"}
    checkout = changed(tmp_path, CODE | files, {})
    git(checkout, "mv", f"src/{move}", "include")
    assert blamed(check(checkout, f"{rule}\nonly_new = true").json) == (
        [expected] if expected else []
    )


@pytest.fixture
def linked(tmp_path):
    """A header behind a link, and one behind a linked folder."""
    files = {"shared/core.hpp": CORE, "shared/parts/part.hpp": "#pragma once\nint part();\n"}
    files["src/a.cpp"] = '#include "base.hpp"\n#include "lib/part.hpp"\n'
    checkout = write_files(tmp_path / "lib", files)
    (checkout / "src/base.hpp").symlink_to("../shared/core.hpp")
    (checkout / "src/lib").symlink_to("../shared/parts")
    (checkout / "src/top").symlink_to("..")
    commit(checkout)
    return checkout


def test_both_sides_follow_links(linked):
    answer = check(write_files(linked, {"README": "New."}), BYTES).json
    assert answer["verdict"] == "passed" and answer["old_build_bytes"] == answer["new_build_bytes"]
    write_files(linked, {"shared/parts/part.hpp": "#pragma once\n#include <regex>\nint part();\n"})
    assert blamed(check(linked, BYTES).json)[0] == ("src/lib/part.hpp", "regex")


def test_every_kind_of_source_follows_links(linked, tmp_path):
    git(linked, "tag", "2")
    with tarfile.open(tmp_path / "3.tar.xz", "w:xz") as archive:
        archive.add(linked, "lib-3")
    git(linked, "archive", "--output", tmp_path / "4.zip", "HEAD")
    assert "src/lib" in zipfile.ZipFile(tmp_path / "4.zip").namelist()
    for source, options in (
        (linked, {"release": "1"}),
        (linked, {"tags": "2"}),
        (tmp_path / "3.tar.xz", {}),
        (tmp_path / "4.zip", {}),
    ):
        build(tmp_path / "home", source, from_source=True, **options)
    sql = "select transitive_includes, expanded_bytes, count(*) from include_depth"
    ((reached, size, releases),) = query(
        tmp_path / "home", f"{sql} where path like '%.cpp' group by all"
    )
    assert (reached, releases) == (2, 4) and size > 100_000


def test_a_link_in_doxygens_output_is_read_in_an_archive_too(tmp_path, home):
    site = documented(tmp_path, {"a.c": '#include "b.h"\n', "b.h": "int b;\n"})
    (site / "html/b_8h_source.html").rename(site / "kept.txt")
    (site / "html/b_8h_source.html").symlink_to("../kept.txt")
    os.link(site / "html/a_8c.html", site / "first.txt")
    shutil.make_archive(site.with_name("2.0"), "gztar", site)
    build(home, site.parent)
    assert query(home, "select distinct path, lines from files order by all") == [
        ("a.c", 1),
        ("b.h", 1),
    ]
    assert query(home, "from diagnostics where code != 'advice_deferred'") == []


THIRD_PARTY = {"include/core.hpp": f"#include <third/big.hpp>\n{CORE}"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (THIRD_PARTY, "gained third/big.hpp"),
        ({"src/a.cpp": '#include "spare.hpp"\n#include "core.hpp"\n'}, "gained third/old.hpp"),
        ({"src/new.cpp": "#include <third/big.hpp>\n"}, None),
    ],
)
def test_growth_that_has_no_weight_is_not_judged(tmp_path, change, cause):
    files = CODE | {"include/spare.hpp": "#include <third/old.hpp>\n"}
    result = check(changed(tmp_path, files, change), BYTES, "--strict")
    assert (result.status, result.json["verdict"]) == ((1, "unknown") if cause else (0, "passed"))
    assert (cause or "") in result.err


def test_sides_that_share_no_unit_are_not_judged(tmp_path):
    checkout = changed(tmp_path, CODE, {"app/main.cpp": "#include <regex>\nint main();\n"})
    (checkout / "src/a.cpp").unlink()
    result = check(checkout, BYTES, "--strict")
    assert (result.status, result.json["verdict"]) == (
        1,
        "unknown",
    ) and "share no unit" in result.err


def test_a_compiler_weighs_a_third_party_header_on_the_spot(tmp_path):
    system = write_files(tmp_path / "system", {"third/big.hpp": "int big;\n" * 50_000})
    compiler = f"{program('g++')} -I{system}"
    answer = check(changed(tmp_path, CODE, THIRD_PARTY), BYTES, "--compiler", compiler).json
    assert answer["violations"][0]["includes"][0]["added_bytes"] == len("intbig;") * 50_000


def test_an_include_in_a_skipped_branch_is_listed_and_can_be_forbidden(tmp_path):
    def skipping(*names):
        return "#ifdef _WIN32\n" + "".join(f"#include <{n}>\n" for n in names) + f"#endif\n{CORE}"

    files = CODE | {"include/core.hpp": skipping("winsock2.h")}
    checkout = changed(tmp_path, files, {"include/core.hpp": skipping("winsock2.h", "windows.h")})
    assert "| `include/core.hpp:3` | `<windows.h>` |" in check(checkout, BYTES, form="markdown").out
    answer = check(checkout, "forbidden_includes = [{name = 'win*'}]\nonly_new = true").json
    assert blamed(answer) == [("include/core.hpp", "windows.h")]
    assert [edge["included"] for edge in answer["inactive_includes"]] == ["windows.h"]


def test_markdown_leads_with_what_it_judged_and_names_each_include_once(tmp_path):
    checkout = changed(tmp_path, CODE, {"include/core.hpp": f"#include <regex>\n{CORE}"})
    rules = f"{BYTES}\nforbidden_includes = [{{name = 'regex'}}]"
    assert check(checkout, rules, form="markdown").out.count("`<regex>`") == 1
    roomy = "build_bytes_growth_percent = 900"
    (growth,) = check(checkout, roomy).json["growth"]
    text = check(checkout, roomy, form="markdown").out
    assert (
        f"grew {growth['percent']:.1f}% in bytes, within the budget of 900%" in text.split("\n")[2]
    )
    assert text.index("`<regex>`") < text.index("build cost in lines")


def test_sarif_paths_start_at_the_repository(tmp_path):
    files = {f"engine/{path}": text for path, text in CODE.items()}
    checkout = changed(tmp_path, files, {"engine/include/core.hpp": f"#include <regex>\n{CORE}"})
    assert places(check(checkout / "engine", BYTES, form="sarif").json) == {
        "engine/include/core.hpp"
    }
    # No include and no file is to blame for missing a demand to shrink.
    git(checkout, "restore", ".")
    log = check(checkout / "engine", "build_bytes_growth_percent = -5", form="sarif").json
    assert places(log) == {"engine/src/a.cpp"}


def test_sarif_of_doxygens_output_points_at_the_code(tmp_path, monkeypatch):
    old = documented(tmp_path, {"m.cpp": "int m;\n"})
    new = documented(tmp_path, {"m.cpp": "#include <regex>\nint m;\n"}, name="2.0")
    monkeypatch.chdir(changed(tmp_path, {"src/m.cpp": ""}, {}))
    config = write_files(tmp_path, {"gate.toml": f"[budgets]\n{BYTES}"}) / "gate.toml"
    line = (new, "--baseline", old, "--subfolder", "html", "--config", config, "--format", "sarif")
    assert places(doxtrend(tmp_path / "no-home", "check", *line).json) == {"src/m.cpp"}


def test_a_checkout_that_git_refuses_is_not_called_shallow(tmp_path, monkeypatch):
    checkout = changed(tmp_path, CODE, {})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    message = check(checkout, BYTES).err
    assert "safe.directory" in message and "shallow" not in message


MOCKED = CODE | {"tests/mock/core.hpp": "struct Core {};\n"}
REGEX = "#include <regex>\n"
MODERN = {
    "include/core.hpp": f'{CORE}#if __cplusplus >= 202002L\n#include "new.hpp"\n#endif\n',
    "include/new.hpp": "",
}
UNPRICED = {
    "is ambiguous": (MOCKED, {"include/core.hpp": REGEX + CORE}),
    "include of core.hpp is ambiguous": (
        MOCKED | {"tests/mock/only.hpp": "", "tests/t.cpp": '#include "only.hpp"\n'},
        {"include/core.hpp": REGEX + CORE},
    ),
    "depends on the standard": (CODE, {"include/core.hpp": f"{CORE}#if __cplusplus >= 202002L\n{REGEX}#endif\n"}),
    "standard of the language": (CODE | MODERN, {"include/new.hpp": REGEX}),
    "whether zlib.h is installed": (CODE, {"include/core.hpp": f'{CORE}#if __has_include("zlib.h")\n{REGEX}#endif\n'}),
    "CHOSEN names no header": (CODE, {"include/core.hpp": f"#include CHOSEN\n{CORE}"}),
    "gained QtWidgets": (CODE, {"include/core.hpp": f"#include <QtWidgets>\n{CORE}"}),
}  # fmt: skip


@pytest.mark.parametrize("cause", UNPRICED)
def test_an_added_include_whose_cost_cannot_be_told_fails_the_job(tmp_path, cause):
    checkout = changed(tmp_path, *UNPRICED[cause])
    result = check(checkout, BYTES)
    assert (result.status, result.json["verdict"]) == (1, "unknown")
    assert cause in result.err and "give --compile" in result.err
    assert check(checkout, BYTES, "--allow-unknown").status == 0
    assert check(checkout, "max_depth = 9").status == 0
    assert places(check(checkout, BYTES, form="sarif").json) == set(UNPRICED[cause][1])
    assert "cost unknown" in check(checkout, BYTES, form="markdown").out

    commit(checkout)  # Now the baseline has the doubt too.
    write_files(checkout, {"src/a.cpp": CODE["src/a.cpp"] + "int more;\n"})
    assert check(checkout, "build_bytes_growth_percent = 500", "--strict").status == 0


def test_doxygens_output_hides_no_added_include_either(tmp_path):
    old = documented(tmp_path, CODE)
    new = documented(tmp_path, CODE | UNPRICED["depends on the standard"][1], name="2.0")
    config = write_files(tmp_path, {"gate.toml": f"[budgets]\n{BYTES}"}) / "gate.toml"
    line = (new, "--baseline", old, "--subfolder", "html", "--config", config)
    result = doxtrend(tmp_path / "no-home", "check", *line)
    assert result.status == 1 and "cost of regex" in result.err
    assert doxtrend(tmp_path / "no-home", "check", *line, "--strict", "--allow-unknown").status == 2
