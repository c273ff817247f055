"""Headless Chromium and Firefox, from the PATH."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from selenium import webdriver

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


@contextmanager
def open_firefox():
    """Playwright cannot drive Debian's build, so this goes through geckodriver."""
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(program("geckodriver", "DOXTREND_GECKODRIVER"))
    with webdriver.Firefox(options, service) as browser:
        yield browser
