"""Churn, renames, build roots, and changes of scope or evidence."""

import pytest

from benchmarks.sites import write_site
from tests.support.harness import build, build_history, code, codes, column, project_of, query

BASE = project_of(src__main_c="inc/a.h inc/b.h", inc__a_h="inc/b.h stdio.h", inc__b_h="")


def changes(home):
    sql = "select previous_path, path, status from churn where status != 'unchanged' order by all"
    return query(home, sql)


def moved(files, old, new):
    return {
        (new if p == old else p): text.replace(f'"{old}"', f'"{new}"') for p, text in files.items()
    }


def test_white_space_and_blank_lines_are_no_change(tmp_path):
    spaced = {path: text.replace("int ", "\n  int\t ") for path, text in BASE.items()}
    assert changes(build_history(tmp_path, BASE, spaced)) == []


def test_line_changes_are_what_a_common_subsequence_leaves(tmp_path):
    home = build_history(
        tmp_path, BASE | {"x.h": "a\nb\nc\nd\n"}, BASE | {"x.h": "b\nc\na\nd\ne\n"}
    )
    sql = "select release, status, lines_added, lines_removed from churn where path = 'x.h'"
    assert query(home, sql) == [("2", "modified", 2, 1)]


@pytest.mark.parametrize("listings", [True, False])
@pytest.mark.parametrize("path", ["lib/a.h", "inc/A.h", "inc/a.hpp"])
def test_a_moved_header_is_one_row_and_keeps_its_history(tmp_path, listings, path):
    edited = BASE | {"inc/a.h": "#include <math.h>\n" + BASE["inc/a.h"]}
    home = build_history(tmp_path, BASE, edited, moved(edited, "inc/a.h", path), listings=listings)
    last = (
        "select previous_path, path, status from churn where release = '3' and path != 'src/main.c'"
    )
    assert set(query(home, last)) == {
        ("inc/a.h", path, "renamed"),
        ("inc/b.h", "inc/b.h", "unchanged"),
    }
    assert query(home, "from include_changes") == query(home, "from lost_includes") == []
    assert len(column(home, "select distinct file_id from files")) == 3
    sql = "select change_rate from hotspot_headers where release = '3' and path = ?"
    assert column(home, sql, path) == [pytest.approx(0.7 / 1.7)]


def test_content_finds_a_file_under_another_name(tmp_path):
    assert ("inc/a.h", "other.h", "renamed") in changes(
        build_history(tmp_path, BASE, moved(BASE, "inc/a.h", "other.h"))
    )


def test_a_shared_licence_makes_no_rename(tmp_path):
    licence = code(name="licence", lines=40)
    many = {f"f{n}.h": licence + code("stdio.h", name=f"f{n}_") for n in range(8)}
    old, new = ({name: licence + code(name=name)} for name in ("old.h", "new.h"))
    assert {row[2] for row in changes(build_history(tmp_path, many | old, many | new))} == {
        "added",
        "removed",
    }


def test_two_equal_candidates_make_no_rename(tmp_path):
    text = code(name="twin")
    home = build_history(tmp_path, BASE | {"m.h": text}, BASE | {"x.h": text, "y.h": text})
    assert "renamed" not in {row[2] for row in changes(home)}


def test_a_file_that_takes_a_vacated_path_is_another_file(tmp_path):
    second = moved(BASE, "inc/a.h", "lib/a.h")
    home = build_history(tmp_path, BASE, second, second | {"inc/a.h": code(name="fresh")})
    ids = {(r, p): i for r, p, i in query(home, "select release, path, file_id from files")}
    assert ids["1", "inc/a.h"] == ids["3", "lib/a.h"] != ids["3", "inc/a.h"]


@pytest.mark.parametrize(
    "roots",
    [
        ("/home/ci/v1/", "/tmp/build-2/", ""),
        ("C:/work/lib/", "D:\\a\\1\\s\\", "/src/"),
        ("lib-1.0/", "lib-1.1/", "lib-2.0/"),
        ("checkout/", "", ""),
    ],
)
def test_build_roots_are_stripped(tmp_path, home, roots):
    for number, root in enumerate(roots, start=1):
        write_site(tmp_path / "docs" / str(number), BASE, root=root)
    build(home, tmp_path / "docs")
    assert set(column(home, "select path from files")) == BASE.keys()
    assert changes(home) == []
    assert query(home, "select distinct deepest_chain from include_depth where depth = 2") == [
        (list(BASE),)
    ]


def test_a_root_that_hid_a_shared_folder_gives_it_back(tmp_path, home):
    write_site(tmp_path / "docs" / "1", project_of(inc__a_h="inc/b.h", inc__b_h=""), root="/one/")
    write_site(tmp_path / "docs" / "2", BASE, root="/two/")
    build(home, tmp_path / "docs")
    assert column(home, "select path from files where release = '1'") == ["inc/a.h", "inc/b.h"]


def test_a_scope_change_suggests_an_exclude_that_ends_it(tmp_path):
    tested = BASE | project_of(src__test__t_c="inc/a.h", inc__test__u_c="inc/b.h")
    home = build_history(tmp_path, tested, BASE)
    (message,) = column(home, "select message from diagnostics where code = 'scope_change'")
    assert "inc/test/ (1), src/test/ (1)" in message
    setting = message[message.index("exclude = ") : message.rindex("]") + 1]
    home = build_history(tmp_path, tested, BASE, settings=setting)
    assert "scope_change" not in codes(home)
    assert changes(home) == []


def test_without_listings_on_both_sides_includes_tell_a_change(tmp_path, home):
    write_site(tmp_path / "docs" / "1", BASE)
    later = BASE | {"inc/b.h": code(name="edited"), "src/main.c": code("inc/a.h")}
    write_site(tmp_path / "docs" / "2", later, listings=False)
    build(home, tmp_path / "docs")
    assert changes(home) == [("src/main.c", "src/main.c", "modified")]
    assert query(home, "select distinct lines_added, lines_removed from churn") == [(None, None)]
    assert column(home, "select cost_unit from releases order by ordinal") == ["lines", "files"]
    assert "evidence_change" in codes(home)


def test_lost_includes_name_externals_too(tmp_path):
    top = project_of(top_h="inc/a.h")
    home = build_history(tmp_path, BASE | top, BASE | top | project_of(inc__a_h=""))
    assert set(query(home, "select path, lost, is_external from lost_includes")) == {
        (path, *lost)
        for path in ("top.h", "inc/a.h")
        for lost in (("inc/b.h", False), ("stdio.h", True))
    }


def test_a_cycle_is_new_only_when_it_appears_or_widens(tmp_path):
    pair = project_of(a_h="b.h", b_h="a.h", c_h="a.h")
    home = build_history(tmp_path, pair, pair, pair | project_of(b_h="a.h c.h"), pair)
    sql = "select distinct release, is_new from include_cycles order by release"
    assert query(home, sql) == [("1", None), ("2", False), ("3", True), ("4", False)]


def test_directory_dependencies(tmp_path):
    home = build_history(tmp_path, BASE | project_of(top_c="src/main.c"))
    assert query(home, "select * exclude (project, release) from directory_dependencies") == [
        (".", "src", 1),
        ("inc", "inc", 1),
        ("src", "inc", 2),
    ]


@pytest.mark.parametrize("listings", [True, False])
def test_history_follows_the_content_past_a_forwarding_stub(tmp_path, listings):
    body = code("inc/b.h", "stdio.h", name="a", lines=12)
    stubbed = BASE | {"inc/a.h": code("lib/a.h", lines=0), "lib/a.h": body}
    home = build_history(tmp_path, BASE | {"inc/a.h": body}, stubbed, listings=listings)
    assert changes(home) == [("inc/a.h", "lib/a.h", "renamed"), (None, "inc/a.h", "added")]
    assert column(home, "select path from header_history('p', 'lib/a.h')") == ["inc/a.h", "lib/a.h"]
    assert query(home, "select includer, included from include_changes") == [("inc/a.h", "lib/a.h")]
    assert query(home, "from lost_includes") == []
