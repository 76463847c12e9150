"""Full-frame hovers in which the camera moves, and the light changes, on purpose."""

from functools import cache

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, remedies
from aval_continuity.verdict.codecs.codec_noise import renewal_in
from aval_continuity.verdict.grade_words import described
from tests.drawings import disc, scenery
from tests.mending import error, frames_of
from tests.test_fix_joins import save_hover

SIZE, LENGTH = (288, 176), 12
ALONG = np.arange(1, LENGTH + 1) / (LENGTH + 1)


@cache
def set_of(size=SIZE):
    ground = cv2.resize(scenery(5), size, interpolation=cv2.INTER_CUBIC) * [0.5, 0.5, 0.5, 1] + [
        50,
        50,
        50,
        0,
    ]
    rng, ground = np.random.default_rng(0), ground.astype(np.uint8)
    for x, y in rng.random((size[0] // 2, 2)) * size:
        disc(ground, x, y, rng.uniform(2, 5), (*rng.integers(30, 220, 3).tolist(), 255))
    return ground


def shot(number, zoom=1.0, light=1.0, blur=0.0):
    angle = 2 * np.pi * number / LENGTH
    picture = disc(set_of().copy(), 144 + 3 * np.cos(angle), 90 + 3 * np.sin(angle), 24, (190, 90, 40, 255))
    matrix = cv2.getRotationMatrix2D((143.5, 87.5), 0, 1.03 * zoom)
    matrix[0, 2] += np.sin(angle)
    picture = cv2.warpAffine(picture, matrix, SIZE, flags=cv2.INTER_CUBIC)
    picture = cv2.GaussianBlur(picture, (0, 0), blur) if blur else picture
    return cv2.multiply(picture, (light, light, light, 1))


def hover(push=0.08, dim=0.0, **changed):
    """The camera pushes in slowly, and the light comes up quickly. A changed clip has its own `shot`."""
    slow, quick = ALONG**2 * (3 - 2 * ALONG), 1 - 0.6 ** np.arange(1, LENGTH + 1)
    ways = {"idle": (0, 0), "in": (slow, quick), "hover": (1, 1), "out": (1 - slow, 1 - quick)}
    return {
        role: [
            changed.get(role, shot)(number, 1 + push * move, 1 - dim * (1 - lit))
            for number, move, lit in np.broadcast(range(LENGTH), *way)
        ]
        for role, way in ways.items()
    }


def causes(folder):
    return [f for problem in check(folder).problems for f in problem.findings if f.code != "jump"]


def test_a_light_that_comes_up_quickly_is_no_fault_of_colour(tmp_path):
    assert "colour" not in [finding.code for finding in causes(save_hover(tmp_path, hover(dim=0.2)))]


def test_a_clip_that_is_cut_short_does_not_put_the_blame_on_those_that_follow_it(tmp_path):
    clips = hover()
    assert {f.unit for f in causes(save_hover(tmp_path, clips | {"out": clips["out"][:7]}))} == {"out.body"}


@pytest.mark.parametrize(
    ("blur", "words"),
    [(lambda n: 1, "hover.body is softer than"), (lambda n: n / LENGTH, "sharper at once")],
)
def test_a_soft_clip_is_named_though_the_camera_sways(tmp_path, blur, words):
    found = causes(save_hover(tmp_path, hover(hover=lambda n, *rest: shot(n, *rest, blur(n)))))
    assert {(f.code, f.unit, words in f.message) for f in found} == {("mismatch", "hover.body", True)}


def test_a_large_picture_that_turns_soft_is_no_pulse():
    grass = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 9, (360, 640)), (0, 0), 0.8)
    sharp = (cv2.GaussianBlur(set_of((640, 360)), (0, 0), 3) + grass[..., None] * [1, 1, 1, 0]).astype(
        np.uint8
    )
    assert renewal_in((sharp, cv2.GaussianBlur(sharp, (0, 0), 1.5)), [(sharp, sharp)]) is None


def test_what_a_move_leaves_bare_is_filled_with_scenery_while_the_camera_pushes_in(tmp_path):
    def drifting(number, zoom, light):
        return shot(number, zoom * (1 + 0.05 * number / (LENGTH - 1)), light)

    save_hover(tmp_path / "in", hover(**{"in": drifting}))
    assert [change.code for change in fix(tmp_path / "in", tmp_path / "out").changes] == ["scale"]
    mended, sound = frames_of(tmp_path / "out", "in.body"), np.array(hover()["in"])
    assert error(mended[6:, :, :3], sound[6:, :, :3]) < 6


def test_a_grade_that_keeps_the_mean_colour_is_told_by_what_it_does_change():
    colours = np.random.default_rng(0).uniform(0.2, 0.8, (500, 3)).astype(np.float32)
    grade = remedies.Grade(unit="a", range=(0, 1), gains=(1.01, 1, 1), lift=0, gamma=1, saturation=0.8)
    assert described("all", grade, colours)[0] == "25% higher in saturation"


def test_a_grade_that_hardly_changes_the_saturation_is_told_by_its_exposure():
    colours = np.random.default_rng(0).uniform(0.2, 0.8, (500, 3)).astype(np.float32)
    grade = remedies.Grade(unit="a", range=(0, 1), gains=(1.06,) * 3, lift=0, gamma=1, saturation=0.996)
    assert described("saturation", grade, colours)[0] == "0.08 stops darker"


@pytest.mark.parametrize(("levels", "is_noise"), [(8, True), (25, False)])
def test_a_change_that_is_far_louder_than_any_grain_is_no_pulse(levels, is_noise):
    ground = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 600, (96, 128)), (0, 0), 4)
    grains = (ground + np.random.default_rng(1).normal(0, levels, (2, 96, 128))).clip(0, 255).astype(np.uint8)
    old, new = (cv2.cvtColor(grain, cv2.COLOR_GRAY2RGBA) for grain in grains)
    assert (renewal_in((old, new), [(old, old), (new, new)]) is not None) == is_noise
