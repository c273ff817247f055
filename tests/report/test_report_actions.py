"""Acting on the report: its commands, pictures, honest figures, and keeping the reader's place."""

import re
import shlex
import subprocess

import pytest
from lxml import etree

from benchmarks.projects import modular
from benchmarks.sites import page_name, write_site
from doxtrend.pipeline.advice.kinds import KINDS
from doxtrend.pipeline.report import data
from tests.support.browser import opened, see
from tests.support.harness import (
    COMMAND,
    REPOSITORY,
    SAMPLE,
    build,
    build_history,
    code,
    column,
    configure,
    project_of,
    query,
    wait_for,
    write_files,
)
from tests.support.repository import edit, git

CONFIG = "include/kestrel/core/config.hpp"
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.16)
project(kestrel CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
file(GLOB sources src/*.cpp)
add_library(kestrel ${sources})
target_include_directories(kestrel PUBLIC include)
"""
NARROW = {"viewport": {"width": 390, "height": 800}}


@pytest.fixture
def report(sample):
    return sample / "reports" / "kestrel.html"


@pytest.fixture(scope="module")
def long_history(tmp_path_factory):
    """Its last release has 30 new units."""
    history = [modular(101 + n // 2) for n in range(11)]
    history.append(history[-1] | {f"new/unit{n}.cpp": code(name=f"u{n}") for n in range(30)})
    return build_history(tmp_path_factory.mktemp("long"), *history) / "reports" / "p.html"


def settled(page, release):
    wait_for(lambda: f" {release}:" in page.title())
    page.wait_for_selector("body[data-ready]")


def test_every_command_on_the_page_runs(tmp_path, monkeypatch):
    """The home has two projects, names that need quotes, and a newer release than the page shows."""
    monkeypatch.setattr(data, "MOST_RELEASES", 3)
    monkeypatch.setattr(data, "_ROWS_OF_NEIGHBOURS", 1)
    home, project = tmp_path / "a home's folder", "it's $HOME"
    configure(home, f'[projects."{project}"]\nadvice = "all"\n')
    build(home, SAMPLE, project)
    build(home, write_site(tmp_path / "other" / "1.0", project_of(a_c="")).parent, "other")
    sources = REPOSITORY / "sample" / "kestrel"
    files = {p.relative_to(sources): p.read_bytes() for p in sources.rglob("*") if p.is_file()}
    checkout = write_files(tmp_path / "checkout", files)
    for name in ("1.1", "1.2", "1.3"):
        git(checkout, "apply", REPOSITORY / "sample" / "releases" / f"{name}.patch")
    with opened(
        home / "reports" / f"{project}.html",
        "#release=1.3",
        permissions=["clipboard-read", "clipboard-write"],
    ) as page:
        lines = set(page.locator(".command code").all_text_contents())
        best = page.locator("#advice .command", has_text="--patch").first
        best.get_by_role("button").click()
        see(page, "#advice", "Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied == best.locator("code").text_content()
    assert {line.split()[1] for line in lines} == {*KINDS, "diff", "report"}
    (checkout / "CMakeLists.txt").write_text(CMAKE_LISTS)
    subprocess.run(["cmake", "-B", "build"], cwd=checkout, check=True, capture_output=True)
    proofs = {line for line in lines if "--verify --compile-commands build" in line}
    assert {line.split()[1] for line in proofs} == {"cuts", "precompile"}
    assert "Verified: " in run_in(checkout, min(proofs)).stderr
    for line in lines - proofs - {copied}:
        done = run_in(checkout, line)
        assert done.returncode == 0 and done.stdout, line
    patch = run_in(checkout, copied).stdout
    assert '-#include "kestrel/io/json.hpp"' in patch
    subprocess.run(["git", "apply", "--check"], input=patch, text=True, cwd=checkout, check=True)


def run_in(folder, line):
    line = shlex.join(COMMAND) + line.removeprefix("doxtrend")
    return subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True)


def test_the_treemap_has_the_areas_of_the_table(tmp_path):
    old = {"top.c": code(name="t", lines=20), "lib/a/x.c": code(name="x", lines=30)}
    old |= {"lib/b/y.c": code(name="y", lines=40), "test/z.c": code(name="z", lines=50)}
    new = old | {"lib/a/x.c": code(name="x", lines=60), "tool/n.c": code(name="n", lines=25)}
    home = build_history(tmp_path, old, new)
    sizes = dict(
        query(home, "select directory, build_bytes from directory_summary where release = '2'")
    )
    with opened(home / "reports" / "p.html") as page:
        see(page, "#direction", "Since 1, what a full build reads has grown by")

        def tile(name):
            return page.locator(".treemap a").filter(has_text=re.compile(f"^{name}:"))

        def area(name):
            frame = tile(name).locator("rect").first
            return float(frame.get_attribute("width")) * float(frame.get_attribute("height"))

        assert area("lib") / area("test") == pytest.approx(sizes["lib"] / sizes["test"])
        tones = [
            tile(n).locator("rect").first.get_attribute("class") for n in ("lib", "test", "tool")
        ]
        assert tones == ["much-more", "level", "new"]
        tile("lib").locator("text").click()
        assert area("a") / area("b") == pytest.approx(sizes["lib/a"] / sizes["lib/b"])
        with page.expect_download() as saved:
            page.get_by_text("Save as SVG").click()
        assert all(r.get("fill") for r in etree.parse(saved.value.path()).iter("{*}rect"))
        page.go_back()
        tile("lib/b").click()  # This tile lies inside that of lib.
        see(page, "#places .trail strong", "b")
        page.get_by_text("By target").click()
        tile("x.c").click()
        see(page, "#detail-title", "lib/a/x.c")


def test_a_cycle_and_each_includer_have_their_commit(tmp_path, home):
    top, subject = tmp_path / "lib", "Close it <img src=x onerror=alert(1)>"

    def header(name, *includes):
        return "#pragma once\n" + code(*includes, name=name)

    first = {
        "m.c": code("a.h"),
        "a.h": header("a", "b.h"),
        "b.h": header("b", "c.h"),
        "c.h": header("c"),
    }
    edit(top, "Start", first, "v1")
    commit = edit(top, subject, {"c.h": header("c", "a.h")}, "v2")
    edit(top, "Add a short cut", {"a.h": header("a", "b.h", "c.h")}, "v3")
    git(top, "remote", "add", "origin", "git@github.com:some/lib.git")
    build(home, top, from_source=True, tags="v*")
    with opened(home / "reports" / "p.html") as page:
        assert page.locator("#cycles .closing").all_text_contents() == ["c.h includes a.h"]
        assert "closed in v2" in page.inner_text("#cycles") and subject in page.inner_text(
            "#cycles"
        )
        assert "Add a short cut" in page.inner_text("#change")
        page.locator("#cycles .box[aria-label='a.h']").click()
        see(page, "#detail .about", "in total")
        includers = page.locator("table[aria-label='Its includers']")
        assert "v1 or before" in includers.locator("tr", has_text="m.c").inner_text()
        link = includers.locator("tr", has_text="c.h").locator("a[href^='https:']")
        assert link.get_attribute("href") == f"https://github.com/some/lib/commit/{commit}"


def test_thin_evidence_gives_lower_bounds(tmp_path, home):
    files = project_of(a_c="a.h", b_c="", a_h="b.h", b_h="", c_h="")
    site = write_site(tmp_path / "docs" / "1", files, listings=False)
    write_files(
        site, {f"{page_name('a.h')}.html": (site / f"{page_name('a.h')}.html").read_text()[:-40]}
    )
    build(home, site.parent)
    assert column(home, "select coverage < 1 from releases") == [True]
    assert column(home, "select cycles from release_summary") == [None]
    with opened(home / "reports" / "p.html") as page:
        tiles = dict(t.split("\n")[:2] for t in page.locator("#figures > div").all_inner_texts())
        assert tiles["Include cycles"] == "unknown" and tiles["Deepest chain"].startswith(
            "at least"
        )
        see(page, "#trend .tick", " files")
        assert "bytes" not in page.inner_text("#trend").lower()


def test_the_place_is_kept_on_a_phone(long_history):
    is_in_view = """(one) => { const box = one.getBoundingClientRect();
        return one.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)); }"""
    with opened(long_history, "#release=10", **NARROW) as page:
        chosen = page.locator("#heat th[aria-current]")
        page.evaluate("document.getElementById('heat').scrollIntoView()")
        for part in (chosen, page.locator("#heat th[scope='row']").first, page.locator("#release")):
            assert part.evaluate(is_in_view)
        cell = page.locator("#heat td a[title*=' in 9:']").first
        before = cell.bounding_box()
        cell.click()
        settled(page, "9")
        assert cell.bounding_box() == pytest.approx(before, abs=1)
        assert cell.evaluate("(one) => one == document.activeElement")
        page.locator("#heat .path").first.click()
        page.select_option("#detail-release", "12")
        settled(page, "12")
        page.evaluate("document.getElementById('detail').scrollTop = 10000")
        assert page.locator("#detail-release").evaluate(is_in_view)
        assert page.get_by_role("button", name="Close").evaluate(is_in_view)
        page.keyboard.press("Escape")
        page.wait_for_selector("#heat:focus-within")


def test_lists_go_on_by_keyboard(long_history):
    def focused():
        return page.evaluate("document.activeElement.textContent")

    with opened(long_history) as page:
        units = page.locator("table[aria-label='New units'] tbody tr")
        page.locator("#change").get_by_role("button", name="Show more: 10 of 30").press("Enter")
        assert units.count() == 30 and focused() == units.nth(10).text_content()
        page.fill("#search", "new/unit")
        results = page.locator("#results a")
        for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
            page.keyboard.press(key)
        assert focused() == results.nth(1).text_content()
        for key in ["ArrowDown"] * 11 + ["Enter"]:
            page.keyboard.press(key)
        assert results.count() == 30 and focused() == results.nth(12).text_content()


@pytest.mark.parametrize("width", [390, 1366])
def test_no_label_covers_a_point_or_another(report, width):
    with opened(report, viewport={"width": width, "height": 800}) as page:
        page.wait_for_selector("#trend > .chart .mark")
        assert page.evaluate("""() => {
            const boxes = (selector) => [...document.querySelectorAll('#trend > .chart ' + selector)];
            const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
            return boxes('.mark').every((mark) => boxes(':is(.mark, circle)').every((other) =>
                other == mark || !meet(mark.getBoundingClientRect(), other.getBoundingClientRect())));
        }""")


def test_a_cycle_tells_namesakes_apart_and_can_be_saved(tmp_path):
    files = {"a/io.h": code("b/io.h"), "b/io.h": code("a/io.h", name="b"), "m.c": code("a/io.h")}
    with opened(build_history(tmp_path, files) / "reports" / "p.html") as page:
        with page.expect_download() as download:
            page.locator("#cycles").get_by_text("Save as SVG").click()
        saved = etree.parse(download.value.path())
    assert sorted(text.text for text in saved.iter("{*}text")) == ["a/io.h", "b/io.h"]
    assert {path.get("fill") for path in saved.iter("{*}path")} == {"none"}


def test_a_sort_outlasts_a_change_of_release(report):
    with opened(report) as page:
        page.locator("#headers").get_by_role("button", name="Lines", exact=True).click()
        page.select_option("#release", "1.2")
        settled(page, "1.2")
        see(page, "#headers th[aria-sort=descending]", "Lines")
        lines = page.locator("#headers td[data-title=Lines]").all_text_contents()
        assert lines == sorted(lines, key=int, reverse=True)
