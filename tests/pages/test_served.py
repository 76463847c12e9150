"""The page as `review` serves it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from aval_continuity import check
from tests.pages.support import HOSTILE, STILL, pixels, press, settle
from tests.serving import serving
from tests.support import orbit, ring_document, save, with_noise

SIZE = (64, 64)
FRAMES = orbit(8, SIZE) * 2
PATIENT = {"timeout": 60_000}  # for what waits on a check


def render(folder, frames=FRAMES):
    return save(folder, ring_document(["a", "b"], 8, SIZE, cyclic=False), frames)


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context(**STILL) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


def test_from_review_to_a_passing_gate_that_outlasts_a_new_render(page, cli, tmp_path):
    with serving(path := render(tmp_path)) as address:
        page.goto(address)
        gate, news = page.locator("#gate"), page.locator("#news")
        expect(gate).to_have_text("The gate does not pass yet", **PATIENT)
        press(page, "n")
        page.keyboard.insert_text(HOSTILE)
        press(page, ["Enter", "a", "a"])
        expect(gate).to_have_text("The gate passes", **PATIENT)
        expect(page.locator("h1")).to_have_text("Nothing to fix")
        expect(page.locator(".step[data-status=approved]")).to_have_count(2)
        assert [seam.approval.note for seam in check(path).seams if seam.cut] == [HOSTILE, None]

        page.get_by_label("400%").check()
        press(page, "2")
        expect(page.locator("#quality")).to_have_text("Full size, lossless", **PATIENT)
        x, y, width, height = page.evaluate("import('data.js').then(({ data }) => Object.values(data.view))")
        wanted, shown = FRAMES[15][y : y + height, x : x + width], pixels(page)
        zoom, solid = shown.shape[0] // height, wanted[..., 3] == 255
        assert np.array_equal(shown[::zoom, ::zoom][solid], wanted[solid][:, 2::-1])
        assert page.locator("#screen").bounding_box()["width"] == 4 * width

        render(tmp_path, with_noise(FRAMES))
        expect(news).to_have_text("The art has changed, and this is the new check.", **PATIENT)
        expect(gate).to_have_text("The gate passes", **PATIENT)
        expect(page.locator("#seam-title")).to_have_text("facing.walk: b->a")
        for choice in "Flip", "400%":
            expect(page.get_by_label(choice)).to_be_checked()
    assert cli("check", path, "--fail-on", "cut-review").code == 0


def test_it_follows_other_writers_and_a_lost_connection_saves_nothing(page, cli, tmp_path):
    box, warning = page.locator("#seam-tick input"), page.locator("#warning")
    with serving(path := render(tmp_path)) as address:
        page.goto(address)
        settle(page)
        cli("approve", path, "facing.walk.a.b", "--note", "from the terminal")
        expect(page.locator("#seam-note")).to_have_value("from the terminal", **PATIENT)
        box.click()
        expect(page.locator("#news")).to_contain_text("withdrawn", **PATIENT)
    box.click()
    expect(warning).to_contain_text("is lost", **PATIENT)
    expect(warning).to_contain_text("Not saved, at facing.walk: a->b", **PATIENT)
    assert (box.is_checked(), page.is_visible("#gate"), check(path).summary.approved) == (False, False, 0)
