"""One clip of a hover that was exported otherwise than the rest, or cut from its take in the wrong place."""

import json

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, load_project
from aval_continuity.mending.limits import parted
from aval_continuity.mending.morph import dissolve
from aval_continuity.results.baseline.comparison import compared
from tests.drawings import disc, scaled
from tests.mending import error, frames_of, mended
from tests.support import CORPUS, needs_corpus
from tests.test_fix_joins import ROLES, hover, save_hover, spoilt
from tests.test_growth import renamed

LUMAS = {"BT.601": (0.299, 0.587, 0.114), "BT.709": (0.2126, 0.7152, 0.0722)}


def studio():
    """A grey backdrop, with a darker grey in it."""
    ground = np.full((96, 96, 4), (225, 225, 225, 255), np.uint8)
    return disc(ground, 48, 84, 9, (130, 130, 130, 255))


def misread(frames, written):
    to_video = {
        name: np.array([y, (np.eye(3)[2] - y) / (1 - y[2]), (np.eye(3)[0] - y) / (1 - y[0])])
        for name, y in LUMAS.items()
    }
    (read,) = LUMAS.keys() - {written}
    matrix = np.eye(4)
    matrix[:3, :3] = np.linalg.solve(to_video[read], to_video[written])
    return [cv2.transform(frame, matrix) for frame in frames]


def marked(frames):
    return [cv2.putText(frame.copy(), "AI", (74, 14), 0, 0.4, (120, 120, 120, 255)) for frame in frames]


def causes(folder, clips):
    return {
        (f.code, f.unit) for problem in check(save_hover(folder, clips)).problems for f in problem.findings
    }


@pytest.mark.parametrize(("role", "written"), [("idle", "BT.601"), ("in", "BT.709")])
def test_a_wrong_colour_matrix_is_named_and_undone_with_greys_left_grey(tmp_path, role, written):
    sound = hover(disc(studio(), 16, 20, 14, (40, 200, 60, 255)))
    save_hover(tmp_path / "in", sound | {role: misread(sound[role], written)})
    (change,) = mended(tmp_path).changes
    assert (change.unit, change.remedy.matrix) == (f"{role}.body", written)
    assert error(frames_of(tmp_path / "out", f"{role}.body"), sound[role]) < 0.3


def test_a_grade_may_not_part_colours_that_meet():
    other = studio().astype(np.float32) / 255
    before, tinted = other.copy(), np.where(other < 0.6, other * (1, 0.9, 1.05, 1), other).astype(np.float32)
    before[:20] *= 0.8
    assert parted(other, before, other) == 0
    assert parted(tinted, before, other) > 0.02


@pytest.mark.parametrize("role", ROLES)
def test_a_watermark_is_blamed_on_the_clip_that_has_it(tmp_path, role):
    sound = hover(studio())
    assert causes(tmp_path, sound | {role: marked(sound[role])}) == {("pop", f"{role}.body")}


def test_a_second_fault_does_not_hide_behind_one_in_the_baseline(tmp_path):
    sound = hover(studio())
    dark = sound | {"hover": scaled(np.array(sound["hover"]), 0.8)}
    baseline = check(save_hover(tmp_path / "was", dark))
    better = sound | {"hover": scaled(np.array(sound["hover"]), 0.88)}
    changes = compared(check(save_hover(tmp_path / "better", better)), baseline).changes
    assert not (changes.new or changes.worse)
    worse = check(save_hover(tmp_path / "worse", dark | {"hover": marked(dark["hover"])}))
    assert not compared(worse, baseline).changes.fixed
    assert compared(renamed(worse, "colour"), renamed(baseline, "colour")).changes.worse


def test_exchanged_ways_may_as_well_be_exchanged_loops(tmp_path):
    sound = hover()
    (problem,) = check(
        save_hover(tmp_path, sound | {"idle": sound["hover"], "hover": sound["idle"]})
    ).problems
    assert "if idle.body shows what hover.body should, exchange those" in problem.finding.fix


def test_a_way_out_that_is_cut_short_gets_its_unplayed_frames_back(tmp_path):
    path = save_hover(tmp_path / "in", hover())
    doc = json.loads(path.read_text())
    doc["units"][3]["range"][1] -= 3
    doc["units"][3]["ports"][0]["portalFrames"] = [8]
    path.write_text(json.dumps(doc))
    assert not any(change.invented for change in mended(tmp_path).changes)
    assert load_project(tmp_path / "out").units["out.body"].end == 48


def test_a_patch_is_not_taken_from_surroundings_of_another_colour(tmp_path):
    sound = hover(studio())
    warming = {
        role: spoilt(frames, gains=(1, 0.8, 0.8), amounts=np.sin(np.arange(12) * np.pi / 12) ** 2)
        for role, frames in sound.items()
    }
    save_hover(tmp_path / "in", sound | {"hover": marked(warming["hover"])})
    fixes = fix(tmp_path / "in", tmp_path / "out", accept=["all"])
    assert [problem.finding.code for problem in fixes.report.problems] == ["pop"]
    assert not fixes.changes


def test_a_dissolve_does_not_double_what_meets_at_the_seam():
    def frame(smoke, x):
        return disc(
            np.full((96, 96, 4), (smoke, smoke, smoke, 255), np.uint8), x, 48, 14, (250, 250, 250, 255)
        )

    mixed = dissolve(frame(60, 40), frame(90, 60), 0.5, frame(60, 60), frame(90, 60))
    assert (mixed[4, 4, 0], mixed[48, 32, 0], mixed[48, 68, 0]) == (75, 250, 60)


@needs_corpus
def test_a_sharpened_clip_gets_no_neighbour_regraded(tmp_path):
    orb = CORPUS.with_name("hover") / "orb"
    clips = {
        role: list(frames_of(orb, unit)) for role, unit in zip(ROLES, load_project(orb).units, strict=True)
    }
    clips["in"] = [cv2.addWeighted(f, 2.5, cv2.GaussianBlur(f, (0, 0), 1.5), -1.5, 0) for f in clips["in"]]
    assert {unit for _, unit in causes(tmp_path, clips)} == {"in.body"}
