"""The HTML report in real browsers."""

import os

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from benchmarks.projects import modular
from doxtrend.pipeline.report import data
from tests.support.browser import open_firefox, opened, see
from tests.support.harness import REPOSITORY, build, build_history, code, doxtrend, wait_for

SIDEWAYS = """[...document.querySelectorAll('.scroll:has(table:not(.grid))')]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel)"""
CONFIG, STRINGS = "include/kestrel/core/config.hpp", "include/kestrel/text/strings.hpp"


@pytest.fixture
def report(sample):
    return sample / "reports" / "kestrel.html"


def test_from_a_slower_build_to_a_cut(sample, report):
    with opened(report) as page:
        page.locator("#trend > .chart a", has_text="1.2: ").click()
        see(page, "#change", "From 1.1 to 1.2")
        assert page.url.endswith("#release=1.2&at=change")
        assert page.input_value("#release") == "1.2"
        assert (
            "io/json.hpp"
            in page.locator("#change [aria-label='Added includes'] tbody").first.inner_text()
        )
        best = doxtrend(sample, "cuts", "--release", "1.2", "--format", "json").json[0]
        shown = page.locator("#cuts li").first.inner_text()
        assert best["reason"].partition(": ")[2] in shown and f"{best['verdict']}:" not in shown
        page.select_option("#against", "1.0")
        see(page, "#change", "From 1.0 to 1.2")
        page.locator("#heat td a[title*='in 1.3']").first.click()
        see(page, "#cycles", "scene.hpp")
        page.go_back()
        page.reload()
        see(page, "#change", "From 1.0 to 1.2")
        page.go_forward()
        see(page, "#change", "<regex>")


def test_any_file(report):
    with opened(report, "#release=1.3&file=<regex>") as page:
        page.select_option("#unit", "src/log.cpp")
        see(page, "#detail .chain", "src/log.cpp")
        assert page.locator("#detail .chain li").last.inner_text() == "<regex>"
        page.locator(".neighbours a[aria-label$='json.hpp']").click()
        see(page, "#detail-title", "json.hpp")
        assert page.evaluate("document.getElementById('detail').scrollTop") == 0
        see(page, "#detail-body", "Its deepest chain")
        page.keyboard.press("Escape")
        page.wait_for_url("**#release=1.3")
        page.locator("#components a[title*='from src to math']").click()
        see(page, "#detail tbody", "src/affine.cpp")


@pytest.mark.parametrize(
    ("typed", "path"),
    [("<kestrel/core/config.hpp>", CONFIG), ("core\\config.hpp", CONFIG), ("string_util", STRINGS)],
)
def test_search_by_keyboard(report, typed, path):
    with opened(report) as page:
        for _ in range(2):
            page.keyboard.press("Tab")
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
        see(page, "#detail-title", path)
        assert page.evaluate("document.activeElement.id") == "detail-title"


@pytest.mark.parametrize("view", ["#release=1.3", f"#release=1.3&file={CONFIG}"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_any_width_and_accessibility(report, scheme, view):
    checker = REPOSITORY / "node_modules" / "axe-core" / "axe.min.js"
    if not checker.exists() and not os.environ.get("DOXTREND_CI"):
        pytest.skip("axe-core is not installed: run `npm ci`")
    overflowing = """() => [document.documentElement, ...document.querySelectorAll('dialog, section')]
        .every((box) => box.scrollWidth <= box.clientWidth) && [...document.querySelectorAll('.chart svg')]
        .every((svg) => svg.clientWidth == svg.parentNode.clientWidth || !svg.parentNode.clientWidth)"""
    with opened(report, view, color_scheme=scheme, bypass_csp=True) as page:
        page.add_script_tag(path=checker)
        for width in (1280, 800, 390):
            page.set_viewport_size({"width": width, "height": 800})
            page.wait_for_function(overflowing, timeout=20_000)
        page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
        assert page.evaluate(SIDEWAYS) == []
        # Links here are views in the address. The checker would take them for links to anchors.
        violations = page.evaluate("axe.run({ rules: { 'skip-link': { enabled: false } } })")[
            "violations"
        ]
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations] == []


def test_firefox(report):
    with open_firefox() as browser:

        def text(selector):
            return browser.find_element(By.CSS_SELECTOR, selector).text

        browser.get(f"{report.as_uri()}#release=1.2")
        wait_for(lambda: "From 1.1 to 1.2" in text("#change"))
        browser.find_element(By.ID, "search").send_keys("json.hpp", Keys.ENTER)
        wait_for(lambda: browser.find_elements(By.CSS_SELECTOR, "#detail .chart svg"))
        assert text("#detail-title") == "include/kestrel/io/json.hpp"
        browser.back()
        wait_for(lambda: not browser.find_element(By.ID, "detail").is_displayed())


def test_a_file_named_like_a_script_tag_stays_text(tmp_path):
    name = "<script>alert(1)</script><img src=x onerror=alert(2)><b>.h"
    releases = [{"a.c": code(name), name: code(name="x", lines=lines)} for lines in (4, 9)]
    with opened(build_history(tmp_path, *releases) / "reports" / "p.html") as page:
        page.locator("#headers .path").click()
        see(page, "#detail-title", name)
        assert page.locator("img, main script, dialog script").count() == 0


def test_unknown_is_never_shown_as_zero(corpus, home):
    build(home, corpus / "sites" / "cmsis-nn")
    with opened(home / "reports" / "p.html") as page:
        assert "cannot be ranked" in page.inner_text("#hotspots") and page.is_visible("#caveat")
        page.locator("#headers .path").first.click()
        see(page, "#detail-body", "Included by: unknown")
        assert page.locator(".chart").count() == 0


def test_it_says_what_it_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(data, "MOST_RELEASES", 2)
    home = build_history(tmp_path, *(modular(101 + n) for n in range(4)))
    with opened(home / "reports" / "p.html", "#release=1") as page:
        assert "the oldest 2 releases" in page.inner_text("#left-out")
        assert "cannot open 1" in page.inner_text("#not-here")
        assert page.locator("#trend > .chart circle").count() == 4
