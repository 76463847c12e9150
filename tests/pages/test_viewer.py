"""The viewer: its views, a seam with its fix, and a seam as a baseline had it."""

import shlex
from typing import get_args

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from aval_continuity import check, load_project
from aval_continuity.features import tone
from aval_continuity.measure import thumbnails as pictures
from aval_continuity.operations.check import examine
from aval_continuity.remedies import Remedy, Retouch
from tests.avl_writer import compile_bundle
from tests.characters import ring_clips, save_ring
from tests.drawings import save_pair
from tests.pages.support import STILL, captions, make_page, pixels, press, screen, settle
from tests.scenes import save_meadow
from tests.support import ROOT, body, document, edge, orbit, ring_document, save
from tests.test_fix_joins import hover, save_hover
from tests.test_mattes import matted, on_a_shadow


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
        assert page.locator(".side:visible").all_inner_texts() == ["◀ Before", "After ▶"] * (keys in "3.")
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


def test_onion_skin_always_shows_both_frames(visit, fixture_page):
    page = visit(fixture_page, **STILL)
    before = pixels(page)
    press(page, ".")
    after = pixels(page)
    press(page, "4")
    even = screen(page)
    press(page, "3" + "." * 6 + "4")
    assert screen(page) == even
    apart = np.abs(before - after).mean()
    for key in ",.":
        press(page, key * 10)
        assert min(np.abs(pixels(page) - frame).mean() for frame in (before, after)) > apart / 7


def test_an_early_portal_in_a_loop_has_a_whole_lead_in(visit, tmp_path):
    doc = document(["a", "b"])
    doc["units"][0], doc["edges"] = body("a.body", 0, 8, [0]), [edge("a", "b")]
    page = visit(make_page(save(tmp_path, doc, orbit() + orbit(phase=1 / 8)), tmp_path), "#a.b:departure@0")
    assert captions(page)[:6] == [
        *(f"Before: a.body, frame {n}" for n in (4, 5, 6, 7, 0)),
        "After: b.body, frame 0",
    ]


def test_nothing_autoplays_under_reduced_motion(visit, fixture_page):
    page = visit(fixture_page, reduced_motion="reduce")
    before = screen(page)
    page.clock.run_for(1000)
    assert (screen(page), page.get_attribute(".ring", "data-frame")) == (before, "0")


def test_a_moved_portal_can_be_seen(visit, fixture_page):
    page = visit(fixture_page, **STILL)
    press(page, "f")
    expect(page.locator("#when-label")).to_have_text("With the fix")
    assert captions(page)[4:6] == ["Before: walk_nw.body, frame 11", "After: walk_n.body, frame 0"]
    press(page, "jj")
    expect(page.locator("#when-label")).to_be_empty()
    expect(page.get_by_text("With the fix", exact=True)).to_be_hidden()


def test_a_retouch_brings_back_the_sound_picture_and_its_region_is_marked(visit, tmp_path):
    sound, clips = ring_clips(), ring_clips()
    clips[3] = np.roll(clips[3], 8, axis=2)
    clips[6][..., :3] = clips[6][..., :3] * 0.7
    page = visit(make_page(save_ring(tmp_path, clips), tmp_path), **STILL)
    x, y, width, height = page.evaluate("import('data.js').then(({ data }) => Object.values(data.view))")
    for step, state in (("e.se", 3), ("sw.w", 6)):
        page.click(f'#seams a[href^="#facing.walk.{step}:"]')
        expect(page.locator("#seam-title")).to_contain_text(step.replace(".", "->"))
        settle(page)
        press(page, ".")
        wanted = sound[state][0][y : y + height, x : x + width].astype(float)
        wanted = wanted[..., 2::-1] * wanted[..., 3:] / 255
        errors = []
        for _ in range(2):
            zoom = (shown := pixels(page)).shape[0] // height
            errors.append(np.abs(shown[::zoom, ::zoom] - wanted).mean())
            press(page, "f")
        assert errors[1] < errors[0] / 4, (step, errors)
    page.click('#seams a[href^="#facing.walk.e.se:"]')
    expect(page.locator("#seam-title")).to_contain_text("e->se")
    marked = screen(page)
    page.evaluate("import('main.js').then(({ viewer }) => (viewer.seam.findings = [], viewer.draw()))")
    assert screen(page) != marked


def without_and_with_the_fix(page):
    """The first frame of a hover's loop, as RGB."""
    page.click('#seams a[href^="#in.hover:"]')
    settle(page)
    press(page, ".")
    for _ in range(2):
        zoom = (shown := pixels(page)).shape[0] // 96
        yield shown[::zoom, ::zoom, ::-1].astype(float)
        press(page, "f")


def test_a_stretch_is_undone_one_way(visit, tmp_path):
    clips = hover()
    taller = [cv2.resize(frame, (96, 104), interpolation=cv2.INTER_CUBIC)[4:100] for frame in clips["hover"]]
    page = visit(make_page(save_hover(tmp_path, clips | {"hover": taller}), tmp_path), **STILL)
    before, after = (
        np.abs(shown - clips["hover"][0][..., :3])[8:-8].mean() for shown in without_and_with_the_fix(page)
    )
    assert after < before / 2


def test_a_matte_is_taken_out(visit, tmp_path):
    clips = on_a_shadow()
    folder = save_hover(tmp_path, clips | {"hover": matted(clips["hover"], (0, 255, 0))})
    shown = without_and_with_the_fix(visit(make_page(folder, tmp_path), **STILL))
    before, after = (
        green - blue for _, green, blue in (each[76:80, 44:52].mean(axis=(0, 1)) for each in shown)
    )
    assert before > 0 > after


def test_a_fault_inside_a_unit_is_on_its_timeline_and_can_be_opened_once_fixed(visit, cli, tmp_path):
    frames, baseline = orbit(20), tmp_path / "main.json"
    cli("check", save(tmp_path, document(["a"], 20), frames), "-o", baseline, "-o", tmp_path / "main.html")
    frames[10] = np.zeros_like(frames[10])
    path = make_page(save(tmp_path, document(["a"], 20), frames), tmp_path, "--baseline", baseline)
    page = visit(path, "#a.body:loop", **STILL)
    strip, mark = page.locator(".strip").bounding_box(), page.locator(".strip .inside")
    middle = mark.bounding_box()["x"] + mark.bounding_box()["width"] / 2
    assert int(20 * (middle - strip["x"]) / strip["width"]) == 10
    mark.click()
    expect(page.locator("#seam-title")).to_have_text("a.body:inside@10")
    expect(page.locator("#plot")).not_to_contain_text("AVAL")
    press(page, ".")
    assert not pixels(page)[..., 1].max() > 50  # but for the region's outline
    for label in ("In the baseline", "With the fix"):
        press(page, "f")
        assert (page.inner_text("#when-label"), pixels(page)[..., 1].max() > 100) == (label, True)
    expect(page.locator("#caveat")).to_contain_text("stands in")

    cli("check", tmp_path, "-o", baseline, "-o", tmp_path / "main.html")
    mended = save(tmp_path, document(["a"], 20), orbit(20))
    page = visit(make_page(mended, tmp_path, "--baseline", baseline), **STILL)
    expect(page.locator("#seams summary").first).to_contain_text("fixed")
    press(page, ".")
    for words, is_whole in ("No fault found", True), ("In the baseline: ", False):
        assert page.inner_text("#seam-title") == "a.body:inside@10"
        assert (words in page.inner_text("#findings"), pixels(page)[..., 1].max() > 100) == (True, is_whole)
        press(page, "f")


def test_a_fix_in_a_long_unit_has_the_frames_that_it_needs(tmp_path):
    frames = orbit(100, (96, 96))
    path = save(tmp_path, document(["a"], 108, (96, 96)), frames + frames[-1:] * 8)
    (take,) = examine(load_project(path), pictures=True).thumbnails.takes["a.body:loop"]
    assert [frame.name for frame in take.mended.frames[:5]] == [f"a.body, frame {n}" for n in range(95, 100)]
    assert len({frame.picture for frame in take.mended.frames}) == 10


def test_it_flips_between_the_baseline_and_now(visit, cli, tmp_path):
    path = save(tmp_path, document(["a"], 8), orbit(colour=(0, 0, 250)))
    cli("check", path, "-o", tmp_path / "main.json", "-o", tmp_path / "main.html")
    save(tmp_path, document(["a"], 9), [*orbit(), orbit()[0]])
    page = visit(make_page(path, tmp_path, "--baseline", tmp_path / "main.json"), **STILL)
    expect(page.locator("h1")).to_have_text("Since the baseline: 1 new problem")
    expect(page.locator("#seams .change")).to_have_text("new")
    shown = []
    for _ in range(4):
        blue, _, red = pixels(page).mean((0, 1))
        shown.append((page.inner_text("#when-label"), page.inner_text("#caption")[-1], blue > red))
        press(page, "f")
    assert shown == [("", "8", False), ("In the baseline", "7", True), ("With the fix", "7", False), shown[0]]


def test_a_baseline_from_the_first_release_shows_what_was_fixed(visit, tmp_path):
    path = save(tmp_path, document(["a"], 8), orbit())
    page = visit(
        make_page(path, tmp_path, "--baseline", ROOT / "tests/stored/baseline-1/report.json"), **STILL
    )
    expect(page.locator("#seams summary").first).to_contain_text("1 stall fixed")
    press(page, "f")
    expect(page.locator("#caption")).to_have_text("Before: a.body, frame 8")
    assert pixels(page).any()


def test_equal_pictures_are_stored_once(tmp_path):
    thumbnails = examine(load_project(save(tmp_path, ring_document(), orbit() * 8)), pictures=True).thumbnails
    assert (len(thumbnails.pictures), thumbnails.units["walk_e.body"]) == (8, thumbnails.units["walk_n.body"])


def test_pictures_shrink_to_their_budget(tmp_path, monkeypatch):
    noise = list(np.random.default_rng(0).integers(0, 256, (8, 200, 1001, 4), np.uint8))
    monkeypatch.setattr(pictures, "MOST_BUDGET", 100_000)
    thumbnails = examine(
        load_project(save(tmp_path, document(["a"], 8, (1001, 200)), noise)), pictures=True
    ).thumbnails
    assert (thumbnails.media_type, 30_000 < sum(map(len, thumbnails.pictures)) <= 100_000) == (
        "image/webp",
        True,
    )


def test_a_seam_switches_between_the_source_and_each_encoding(visit, tmp_path, cli, monkeypatch):
    project = save_meadow(tmp_path)
    bundle = compile_bundle(project, tmp_path / "it's out", h264=[("fine", 1, 1), ("coarse", 32, 1)])
    monkeypatch.setattr(pictures, "MOST_BUDGET", 1_000_000)
    assert cli("check", project, "--compiled", bundle, "-o", tmp_path / "report.html").code == 0
    page = visit(tmp_path / "report.html", reduced_motion="reduce")
    expect(page.locator("#versions label")).to_have_text(["Source", "h264/fine", "h264/coarse"])
    expect(page.locator("#versions :checked")).to_have_value("h264/coarse")
    expect(page.locator("#facts")).to_contain_text("no finding (crf 1)")
    shown = {screen(page)}
    for _ in range(2):
        press(page, "e")
        shown.add(screen(page))
        expect(page.locator("#findings")).to_contain_text(
            f"No fault in {page.input_value('#versions :checked')}"
        )
        expect(page.locator("#facts dd").nth(3)).to_have_text("pass")
        expect(page.locator("#seam-tick input")).to_be_disabled()
    assert len(shown) == 3
    press(page, "ex")
    assert cli(*shlex.split(page.input_value("#command"))[1:]).code == 0
    assert check(project, compiled=bundle).summary.approved == 1


def test_the_frames_at_a_finding_are_lossless_when_the_rest_are_not(visit, tmp_path, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 24, (160, 240, 4), np.uint8) * np.uint8([1, 1, 1, 0])
    frames = [np.maximum(frame // 2, np.uint8([60, 60, 60, 255])) + noise for frame in orbit(20, (240, 160))]
    frames[10] = 255 - frames[10] * np.uint8([1, 1, 1, 0])
    monkeypatch.setattr(pictures, "MOST_BUDGET", 1_200_000)
    path = make_page(save(tmp_path, document(["a"], 20, (240, 160)), frames), tmp_path)
    page = visit(path, "#a.body:inside@10", **STILL)
    expect(page.locator("#quality")).to_contain_text("Compressed")
    press(page, "z")
    x, y, width, height = page.evaluate(
        "import('main.js').then(({ viewer }) => Object.values(viewer.reel.stage.view))"
    )
    shown = pixels(page)
    zoom, inner = shown.shape[0] // height, np.s_[4:-4, 4:-4]  # clear of the region's outline
    same = (shown[::zoom, ::zoom] == frames[9][y : y + height, x : x + width, 2::-1]).all(axis=2)
    assert (width < 240, same[inner].mean() > 0.95, page.inner_text("#quality")) == (True, True, "")


def test_a_remedy_that_the_page_does_not_know_is_an_error(visit, fixture_page):
    page = visit(fixture_page, **STILL)
    known = [kind.__struct_config__.tag for kind in get_args(Remedy) if issubclass(kind, Retouch)]
    source = (ROOT / "aval_continuity/report/page/retouch.js").read_text()
    assert [kind for kind in known if f'remedy.kind === "{kind}"' not in source] == []
    page.evaluate(
        """import("main.js").then(({ viewer }) => {
          const { mended } = viewer.showing.now;
          mended.retouches = [{ kind: "blur" }];
          for (const frame of mended.frames) frame.shares = [1];
        })"""
    )
    press(page, "f")
    assert ('remedy "blur"' in page.get_attribute("#stage", "data-trouble"), page.is_visible("#screen")) == (
        True,
        False,
    )


@pytest.mark.parametrize("change", [{"hue": 70}, {"matrix": "BT.601"}, {"matrix": "BT.709"}])
def test_a_grade_is_shown_as_it_would_be_made(visit, tmp_path, change):
    colour = 40, 170, 90
    grade = tone.Grade(**change)
    wrong = np.linalg.solve(_as_matrix(grade), colour).round().tolist()
    frames = [orbit(8, (96, 96), colour=own) for own in (colour, wrong)]
    page = visit(make_page(save_pair(tmp_path, *frames), tmp_path), **STILL)
    press(page, "f")
    for _ in range(2):
        shown = pixels(page)[..., ::-1]
        assert np.abs(np.median(shown[shown.sum(axis=2) > 200], axis=0) - colour).max() < 4
        press(page, "ArrowRight")


def _as_matrix(grade):
    grey = np.full((1, 3), 0.5, np.float32)
    return 10 * (grade.of_colours(grey + np.eye(3, dtype=np.float32) / 10) - grade.of_colours(grey)).T
