"""Ticks, Back and approving in Firefox. Playwright can drive only its own build of that."""

import shlex
import shutil

import pytest

from aval_continuity import check
from tests.pages.support import make_page
from tests.serving import serving
from tests.support import orbit, ring_document, save, wait_for

pytestmark = pytest.mark.filterwarnings("ignore:::moz.*", "ignore:::marionette_driver.*")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("no Firefox on PATH")
    marionette = pytest.importorskip("marionette_driver.marionette")
    folder = tmp_path_factory.mktemp("firefox")
    browser = marionette.Marionette(
        bin=path, headless=True, port=0, workspace=str(folder), gecko_log=str(folder)
    )
    browser.start_session()
    browser.set_window_rect(width=1300, height=900)
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


def find(browser, selector):
    return browser.find_element("css selector", selector)


def wait_for_text(browser, selector, text):
    script = "return document.querySelector(arguments[0])?.textContent ?? ''"
    wait_for(lambda: text in browser.execute_script(script, [selector]))


def ticked(browser):
    return len(browser.find_elements("css selector", "#seams input:checked"))


def test_ticks_last_through_a_reload_and_do_not_move_after_back(firefox, cli, tmp_path):
    path = save(tmp_path, ring_document(["a", "b", "c"]), orbit() * 3)
    firefox.navigate(make_page(path, tmp_path).as_uri())
    wait_for_text(firefox, "#caption", "frame")
    for box in firefox.find_elements("css selector", "#seams input")[:2]:
        box.click()
    find(firefox, "#note").send_keys("seen")
    firefox.refresh()
    wait_for_text(firefox, "#ticked", "2 seams ticked")
    command = shlex.split(find(firefox, "#command").get_property("value"))
    assert (ticked(firefox), command[-1]) == (2, "--note=seen")
    firefox.navigate("about:blank")
    assert cli(*command[1:]).code == 0
    make_page(path, tmp_path)
    firefox.go_back()
    firefox.refresh()  # Back may bring the old page out of memory
    wait_for_text(firefox, "#filters", "approved 2")
    assert ticked(firefox) == 0


def test_review_saves_approvals_and_back_returns_to_a_seam(firefox, tmp_path):
    with serving(path := save(tmp_path, ring_document(["a", "b"], cyclic=False), orbit() * 2)) as address:
        firefox.navigate(address)
        wait_for_text(firefox, "#seam-title", "a->b")
        find(firefox, "#seam-tick input").click()
        firefox.find_elements("css selector", "#seams a")[1].click()
        wait_for_text(firefox, "#seam-title", "b->a")
        find(firefox, "#seam-tick input").click()
        wait_for_text(firefox, "#gate", "The gate passes")
        firefox.go_back()
        wait_for_text(firefox, "#seam-title", "a->b")
        assert (ticked(firefox), check(path).summary.approved) == (2, 2)
