"""The HTML report in a real browser."""

from contextlib import contextmanager

import pytest

from tests.support.browser import open_page
from tests.support.harness import build, build_history, code, doxtrend

CHARTS = ("cost-trend", "depth-trend", "hotspots", "heat", "directories")


@contextmanager
def opened(path, **options):
    """Fails on a console error, and on any request but that for the file itself."""
    errors, requests = [], []
    with open_page(**options) as page:
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        yield page
    assert errors == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [path.as_uri()]


def listed(page):
    return page.locator("#headers tbody .link").all_inner_texts()


@pytest.mark.parametrize(
    ("scheme", "background"), [("light", "rgb(246, 247, 249)"), ("dark", "rgb(18, 21, 27)")]
)
def test_the_sample(sample, tmp_path, scheme, background):
    output = tmp_path / "report.html"
    assert doxtrend(sample, "report", "--output", output, "--release", "1.3").status == 0
    with opened(output, color_scheme=scheme) as page:
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == background
        assert page.evaluate("document.body.scrollWidth <= innerWidth")
        assert all(page.locator(f"#{chart} .main-svg").count() for chart in CHARTS)
        assert "1. config.hpp" in page.locator("#hotspots").text_content()
        assert "io/json.hpp" in page.locator("#cuts tbody tr").first.inner_text()
        cuts = page.locator("#cuts tbody tr").all_inner_texts()
        assert len(cuts) == 12
        assert not [row for row in cuts if "sprite.cpp" in row and "sprite.hpp" in row]
        assert "changed in 0" not in page.inner_text("#hotspot-list")

        page.get_by_role("button", name="Header", exact=True).click()
        assert listed(page) == sorted(listed(page))
        page.fill("#search", "strings")
        assert listed(page) == ["include/kestrel/text/strings.hpp"]
        page.locator("#headers tbody td").first.click()
        page.wait_for_selector("#detail-history .main-svg")
        assert "string_util.hpp" in page.inner_text("#detail-reason")
        assert "src/strings.cpp" in page.inner_text("#includers")


def test_a_file_named_like_a_script_tag_stays_text(tmp_path):
    name = "<script>alert(1)</script><img src=x onerror=alert(2)><b>.h"
    releases = [{"a.c": code(name), name: code(name="x", lines=lines)} for lines in (4, 9)]
    home = build_history(tmp_path, *releases)
    with opened(home / "reports" / "p.html") as page:
        assert listed(page) == [name]
        assert name in page.locator("#heat").text_content()
        page.locator("#headers .link").click()
        assert page.inner_text("#detail-path") == name
        assert page.locator("img, main script").count() == 0


def test_thin_evidence_is_said(corpus, home):
    build(home, corpus / "seeds")
    with opened(home / "reports" / "p.html") as page:
        assert page.is_visible("#caveat")
        assert "incomplete_includes" in page.inner_text("#findings")
