"""Mistakes of hovers that a video generator has made, clip by clip."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, remedies
from aval_continuity.features.idle_steps import idle_steps
from aval_continuity.features.images import distances
from aval_continuity.features.run_up import run_up
from benchmarks.accuracy.projects import write_project
from tests.drawings import disc, scenery
from tests.mending import error, frames_of
from tests.test_fix_joins import ROLES, hover, save_hover, spoilt
from training.art.scenes import Scene
from training.encoding import Codec

LENGTH = 24


def sway(number):
    """A ball circles slowly before detailed scenery, in which a codec leaves much noise."""
    ground = cv2.resize(scenery(1), (192, 144), interpolation=cv2.INTER_CUBIC)
    ground[..., :3] = (ground[..., :3] + np.random.default_rng(0).normal(0, 14, (144, 192, 1))).clip(0, 255)
    angle = 2 * np.pi * number / LENGTH
    return disc(ground, 96 + 2 * np.cos(angle), 72 + 2 * np.sin(angle), 20, (200, 90, 40, 255))


@pytest.mark.parametrize("spare", [0, 1])
def test_a_first_frame_that_ends_the_clip_too_is_found_under_a_key_frames_noise(tmp_path, spare):
    scene = Scene("loop", {"a": list(map(sway, range(LENGTH + spare)))}, frozenset("a"), ())
    path = write_project(tmp_path / "motion.json", scene, Codec("libx264", {"crf": "20", "threads": "1"}))
    named = [f.remedy for problem in check(path).problems for f in problem.findings if f.code != "pulse"]
    assert named == [remedies.Trim(unit="a", start=0, end=-1)] * spare
    assert [change.remedy for change in fix(path, tmp_path / "out").changes] == named


def test_only_a_step_without_headway_is_idle():
    places = np.array([0, 1, 2, 2, 3, 4, 5, 4, 3])  # it repeats a frame, and later turns back
    noise = np.repeat([[0], [0.8]], [3, 6], axis=0)  # a key frame's, nearly as large as a step
    assert np.flatnonzero(idle_steps(distances(np.column_stack([places, noise])))).tolist() == [2]


@pytest.mark.parametrize(("frames", "found"), [(4, 4), (7, 7), (23, None), (10**6, None)])
def test_a_run_up_is_told_from_a_creep_and_from_a_whole_clip_that_is_off(frames, found):
    gap = np.array([0.02, -0.01])
    assert run_up(24, gap, lambda n: gap * min(n / frames, 1)) == found


def test_clips_that_settle_after_their_first_frame_are_mended_there_and_nowhere_else(tmp_path):
    sound, settling = hover(), np.linspace(4, -7, 12).clip(0) / 4
    save_hover(
        tmp_path / "in",
        {role: spoilt(sound[role], gains=(0.93, 1, 1.08), amounts=settling) for role in ROLES},
    )
    found = {f.remedy for seam in check(tmp_path / "in").seams for f in seam.findings if f.remedy}
    assert {remedy.unit for remedy in found} == {f"{role}.body" for role in ROLES}
    assert all(remedy.range == (0, 5) for remedy in found if isinstance(remedy, remedies.Grade))
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert (fixes.report.problems, max(max(unit.repainted) for unit in fixes.units)) == ((), 3)
    assert max(error(frames_of(tmp_path / "out", f"{role}.body"), sound[role]) for role in ROLES) < 1
