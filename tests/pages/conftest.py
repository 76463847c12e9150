"""Pages in Chromium. Without one these tests are skipped, unless AVL_REQUIRE_BROWSER is set."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.pages.support import make_page, settle
from tests.support import FIXTURE


@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("AVL_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("AVL_REQUIRE_BROWSER") else pytest.skip)("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def fixture_page(tmp_path_factory):
    return make_page(FIXTURE, tmp_path_factory.mktemp("page"))


@pytest.fixture
def visit(browser):
    """Opens a page with its clock stopped, and fails the test on any console error or request."""
    trouble, contexts = [], []

    def open_page(path, fragment="", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "request",
            lambda r: r.url.startswith("data:") or r.is_navigation_request() or trouble.append(r.url),
        )
        if scripted := options.get("java_script_enabled", True):
            page.clock.install(time=0)
            page.clock.pause_at(1000)
        page.goto(path.as_uri() + fragment)
        if scripted and path.name not in ("index.html", "loops.html", "fix.html"):
            settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []
