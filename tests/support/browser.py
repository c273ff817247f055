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
        page.set_default_timeout(60_000)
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


@contextmanager
def opened(path, view="", **options):
    """Fails on a console error, and on any request but that for the file itself."""
    errors, requests = [], []
    with open_page(**options) as page:
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri() + view)
        page.wait_for_selector("body[data-ready]")
        yield page
    assert errors == []
    assert {
        url.partition("#")[0] for url in requests if not url.startswith(("data:", "blob:"))
    } == {path.as_uri()}


def see(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for()
