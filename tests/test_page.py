"""The review page, in Chromium. Without one these are skipped, unless AVL_REQUIRE_BROWSER is set."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from aval_continuity import Player, check, load_project
from aval_continuity.cli.main import main
from aval_continuity.measure import thumbnails as pictures
from aval_continuity.operations.check import examine
from tests.avl_writer import compile_bundle
from tests.characters import ring_clips, save_ring
from tests.scenes import save_meadow
from tests.support import FIXTURE, HARD_CUT, document, orbit, read_png, ring_document, save, write_png
from tests.test_player import add_pivot

HOSTILE = "it's <img src=x onerror=alert(1)> $(touch pwned) <!--<script>"


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("AVL_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("AVL_REQUIRE_BROWSER") else pytest.skip)("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def make_page(project, folder):
    assert main(["check", str(project), "-o", str(folder / "report.html")]) == 0
    return folder / "report.html"


@pytest.fixture(scope="module")
def fixture_page(tmp_path_factory):
    return make_page(FIXTURE, tmp_path_factory.mktemp("page"))


@pytest.fixture
def visit(browser):
    """Opens a page with its clock stopped, and fails the test on any console error or request."""
    trouble, contexts = [], []

    def open_page(path, fragment="", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or trouble.append(r.url))
        if options.get("java_script_enabled", True):
            page.clock.install(time=0)
            page.clock.pause_at(1000)
        page.goto(path.as_uri() + fragment)
        if options.get("java_script_enabled", True):
            expect(page.locator("#caption")).not_to_be_empty()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def screen(page):
    return page.evaluate("document.getElementById('screen').toDataURL()")


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def test_it_opens_on_the_worst_with_filters_search_and_links(visit, fixture_page):
    page = visit(fixture_page)
    rows = page.locator("#seams li:visible")
    expect(page.locator("#seam-title")).to_have_text("facing.walk: nw->n")
    expect(page.locator("#findings")).to_contain_text("Move this portal to frame 11")
    expect(page.locator("#plot")).to_contain_text("AVAL's limit")
    expect(rows).to_have_count(15)
    page.get_by_role("button", name="pass 10").click()
    expect(rows).to_have_count(25)
    page.fill("#search", "PHASE")
    expect(rows).to_have_count(2)
    expect(visit(fixture_page, "#walk_e.body:loop").locator("#seam-title")).to_have_text("walk_e.body:loop")


def test_every_view_and_the_keyboard(visit, fixture_page):
    page = visit(fixture_page)
    captions = set()
    for _ in range(10):
        captions.add(page.text_content("#caption"))
        page.clock.run_for(67)
    assert len(captions) == 10
    press(page, "2")
    before = screen(page)
    expect(page.locator("#caption")).to_have_text("Before: walk_nw.body, frame 8")
    page.clock.run_for(400)
    after = screen(page)
    expect(page.locator("#caption")).to_have_text("After: walk_n.body, frame 0")
    shown = {before, after}
    for keys in ("3", ".", "4", "5"):
        press(page, keys)
        shown.add(screen(page))
    assert len(shown) == 6
    press(page, "1s")
    page.clock.run_for(200)
    expect(page.locator("#caption")).to_have_text("Before: walk_nw.body, frame 4")
    press(page, "p.")
    page.clock.run_for(2000)
    expect(page.locator("#caption")).to_have_text("Before: walk_nw.body, frame 5")
    press(page, "bjjk?")
    expect(page.locator("body")).to_have_attribute("data-ground", "black")
    expect(page.locator("#seam-title")).to_have_text("facing.walk: nw->w")
    expect(page.locator("#keys")).to_be_visible()


def follow(page, player, ticks):
    """The dial must show what our player shows, tick for tick."""
    for _ in range(ticks):
        page.clock.run_for(100)
        tick = player.tick()
        shown = page.evaluate("({...document.querySelector('.ring').dataset})")
        assert shown == {"state": tick.state, "unit": tick.unit, "frame": str(tick.frame)}


def turn(page, player, state):
    page.get_by_role("button", name=f"Turn to {state}", exact=True).click()
    player.set_state(state)


def test_the_dial_plays_turns_and_retargets_as_the_player_does(visit, tmp_path):
    doc = add_pivot(ring_document(maxChainedSteps=3), "n", "ne")
    doc["rings"][0]["overrides"].append({"from": "walk_nw", "to": "walk_w", "mode": "cut", "start": HARD_CUT})
    path = save(tmp_path, {**doc, "frameRate": {"numerator": 10, "denominator": 1}}, orbit() * 8)
    page, player = visit(make_page(path, tmp_path)), Player(path)
    expect(page.locator(".ring .heading button")).to_have_text("Pause")
    assert [page.locator(f".step[data-mode={mode}]").count() for mode in ("cut", "hard-cut", "unit")] == [
        13,
        1,
        2,
    ]
    player.tick()
    for state, ticks in (("walk_e", 10), ("walk_n", 5), ("walk_se", 20), ("walk_w", 1), ("walk_nw", 40)):
        turn(page, player, state)
        follow(page, player, ticks)
    turn(page, player, "walk_se")
    expect(page.locator(".progress")).to_contain_text("no route")
    turn(page, player, "walk_sw")
    follow(page, player, 12)
    assert player.state == "walk_sw"
    page.locator('.step[data-edge="facing.walk.nw.w"]').press("Enter")
    expect(page.locator("#takes")).to_be_visible()


def test_a_wait_with_too_few_frames_says_so(visit, tmp_path):
    path = save(tmp_path, ring_document(["a", "b"], 200, cyclic=False), orbit(200) * 2)
    page = visit(make_page(path, tmp_path))
    press(page, ["r", "Tab", "Enter"])
    expect(page.locator(".progress")).to_contain_text("of its 200 frames")


def test_nothing_autoplays_under_reduced_motion(visit, fixture_page):
    page = visit(fixture_page, reduced_motion="reduce")
    before = screen(page)
    page.clock.run_for(1000)
    assert (screen(page), page.get_attribute(".ring", "data-frame")) == (before, "0")


def test_themes_and_a_narrow_window(visit, fixture_page):
    page = visit(fixture_page, color_scheme="dark", viewport={"width": 375, "height": 700})
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    expect(page.locator("body")).not_to_have_css("background-color", dark)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_without_scripts_it_is_a_table(visit, fixture_page):
    page = visit(fixture_page, java_script_enabled=False)
    assert page.locator("tbody tr:visible").count() == 25
    assert "The stride jumps" in page.locator("tbody tr").first.inner_text()
    assert page.locator("button:visible").count() == 0


def test_a_findings_region_is_marked(visit, tmp_path):
    clips = ring_clips()
    clips[3] = np.roll(clips[3], 8, axis=2)
    page = visit(make_page(save_ring(tmp_path, clips), tmp_path), reduced_motion="reduce")
    marked = screen(page)
    page.evaluate("viewer.seam = {...viewer.seam, findings: []}; viewer.draw()")
    assert screen(page) != marked


def test_the_copied_command_approves_what_was_ticked_and_unchanged(visit, tmp_path, monkeypatch):
    folder = shutil.copytree(FIXTURE, tmp_path / HOSTILE)
    monkeypatch.chdir(tmp_path)
    page = visit(make_page(HOSTILE, tmp_path))
    expect(page.locator("header code")).to_have_text(f"{HOSTILE}/motion.json")
    press(page, "jjaxjx")
    page.fill("#note", f"-{HOSTILE}")
    press(page, ["Enter", "c"])
    command = page.evaluate("navigator.clipboard.readText()")
    frame = read_png(path := folder / "frames" / "frame-0023.png")
    frame[120, 96] = (1, 2, 3, 255)
    write_png(path, frame)

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, shell=True, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    approved = {seam.id: seam.approval.note for seam in check(folder).seams if seam.status == "approved"}
    assert approved == {f"facing.walk.n.{to}:departure@11": f"-{HOSTILE}" for to in ("ne", "nw")}
    assert (done.returncode, "facing.walk.ne.e:departure@11 is not approved" in done.stderr) == (2, True)
    assert not (tmp_path / "pwned").exists()
    page = visit(make_page(HOSTILE, tmp_path), "#facing.walk.n.ne:departure@11")
    expect(page.locator("#findings")).to_contain_text(HOSTILE)


def test_equal_pictures_are_stored_once(tmp_path):
    thumbnails = examine(load_project(save(tmp_path, ring_document(), orbit() * 8)), pictures=True).thumbnails
    assert (len(thumbnails.pictures), thumbnails.units["walk_e.body"]) == (8, thumbnails.units["walk_n.body"])


def test_pictures_shrink_to_their_budget(tmp_path, monkeypatch):
    noise = list(np.random.default_rng(0).integers(0, 256, (8, 200, 1001, 4), np.uint8))
    monkeypatch.setattr(pictures, "_MOST_BUDGET", 100_000)
    thumbnails = examine(
        load_project(save(tmp_path, document(["a"], 8, (1001, 200)), noise)), pictures=True
    ).thumbnails
    assert (thumbnails.media_type, 30_000 < sum(map(len, thumbnails.pictures)) <= 100_000) == (
        "image/webp",
        True,
    )


def test_open_shows_the_page(cli, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda url: not opened.append(url))
    assert cli("check", FIXTURE, "--open", "-o", tmp_path / "a.html").code == 0
    assert opened == [(tmp_path / "a.html").as_uri()]


def test_a_seam_switches_between_the_source_and_each_encoding(visit, tmp_path, cli):
    project = save_meadow(tmp_path)
    bundle = compile_bundle(project, tmp_path / "it's out", h264=[("fine", 1, 1), ("coarse", 32, 1)])
    assert cli("check", project, "--compiled", bundle, "-o", tmp_path / "report.html").code == 0
    page = visit(tmp_path / "report.html", reduced_motion="reduce")
    expect(page.locator("#versions label")).to_have_text(["Source", "h264/fine", "h264/coarse"])
    expect(page.locator("#versions :checked")).to_have_value("h264/coarse")
    expect(page.locator("#facts")).to_contain_text("no finding (crf 1)")
    shown = {screen(page)}
    for _ in range(2):
        press(page, "e")
        page.evaluate("pictures.load(viewer.take.frames)")
        shown.add(screen(page))
    assert len(shown) == 3
    press(page, "x")
    assert cli(*shlex.split(page.input_value("#command"))[1:]).code == 0
    assert check(project, compiled=bundle).summary.approved == 1
