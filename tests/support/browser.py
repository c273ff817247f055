"""Headless Chromium, from the PATH."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.harness import program


@contextmanager
def open_page(**options):
    chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 900}, **options})
        page.set_default_timeout(180_000)
        yield page
        browser.close()
