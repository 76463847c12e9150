"""Clips as a generator makes them: with a first or last frame that it was given, or fitted in borders."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, load_project
from aval_continuity.features.registration import Movement, register
from aval_continuity.features.run_up import creep
from aval_continuity.mending import meant
from aval_continuity.mending.correction import Correction, move_of
from aval_continuity.project import list_seams
from aval_continuity.remedies import Trim
from aval_continuity.verdict.codecs.sharp_ends import sharp_ends_at
from tests.drawings import blank, disc, save_loop, save_pair, scenery
from tests.mending import error, frames_of
from tests.test_fix_joins import hover, save_hover, spoilt

TO_THE_LAST = np.append(np.linspace(0, 1, 11), 0)


@pytest.mark.parametrize("factors", [(0.92, 0.92), (1, 0.92)], ids=["fitted", "letterboxed"])
def test_black_borders_do_not_pull_a_registration(factors):
    whole = scenery(3).astype(np.float32) / 510 + 0.5
    matrix = np.column_stack([np.diag(factors), np.subtract(1, factors) * 47.5])
    boxed = cv2.warpAffine(whole, matrix, (96, 96), borderValue=(0, 0, 0, 1))
    found = register(*(cv2.GaussianBlur(image, (3, 3), 0.7) for image in (whole, boxed)))
    assert found.factors == pytest.approx(factors, abs=0.003)
    assert found[:2] == pytest.approx(Movement()[:2], abs=0.1)


def test_a_change_of_shape_is_in_doubt_only_if_it_comes_by_degrees():
    wider, larger = (Correction.of(move_of(factors, (0, 0))) for factors in ((1.08, 1.04), (1.04, 1.04)))
    assert meant.reshaping(wider, larger)
    assert not meant.reshaping(wider, wider)
    assert not meant.reshaping(Correction(), larger)


@pytest.mark.parametrize(
    ("role", "how", "code", "ramp"),
    [
        ("in", {"gains": (1.2, 1.15, 1.1)}, "colour", "end"),
        ("out", {"zoom": 1.06}, "scale", "end"),
        ("hover", {"x": 4}, "offset", "start"),
    ],
)
def test_a_drift_that_snaps_to_the_given_frame_is_named_and_undone(tmp_path, role, how, code, ramp):
    sound, (amounts, span) = (
        hover(),
        (TO_THE_LAST, (0, 11)) if ramp == "end" else (TO_THE_LAST[::-1], (1, 12)),
    )
    frames = spoilt(sound[role], **how, amounts=amounts)
    save_hover(tmp_path / "in", sound | {role: frames})
    fixes = fix(tmp_path / "in", tmp_path / "out", accept=["all"])
    (change,) = fixes.changes
    assert not fixes.report.problems
    assert (change.code, change.unit) == (code, f"{role}.body")
    assert (change.remedy.range, change.remedy.ramp) == (span, ramp)
    assert error(frames_of(tmp_path / "out", change.unit), sound[role]) < error(frames, sound[role]) / 3


@pytest.mark.parametrize(("roles", "gain"), [(["in"], 1.2), (["in", "out"], 1.2), (["in", "out"], 2.5)])
def test_only_slight_snaps_in_several_clips_are_undone_unasked(tmp_path, roles, gain):
    clips = hover()
    clips |= {role: spoilt(clips[role], gains=(gain,) * 3, amounts=TO_THE_LAST) for role in roles}
    changed = {change.unit for change in fix(save_hover(tmp_path / "in", clips), tmp_path / "out").changes}
    assert changed == ({"in.body", "out.body"} if (len(roles), gain) == (2, 1.2) else set())


def test_a_snap_is_not_shared_with_the_loop_that_follows(tmp_path):
    still, bridge = [disc(blank(), 48, 48, 20)] * 8, [disc(blank(), 48 - 12 * n, 48, 20) for n in TO_THE_LAST]
    fixes = fix(save_pair(tmp_path / "in", still, still, bridge), tmp_path / "out", accept=["all"])
    assert {unit.unit for unit in fixes.units} == {"between"}


@pytest.mark.parametrize(
    ("slope", "is_alone", "frames"),
    [(1, False, 23), (0.4, True, 23), (0.4, False, None), (0, True, None), (-2, True, None)],
    ids=["steady", "amid motion", "with another break", "one bad frame", "cut short"],
)
def test_a_creep_must_be_seen_or_be_all_that_is_left(slope, is_alone, frames):
    assert creep(24, np.ones(3), lambda n: np.full(3, slope * n / 23), is_alone=is_alone) == frames


def textured(sharp):
    """Too fine a pattern for reduced frames to show. It is softened but for the frames that are `sharp`."""
    noise = np.random.default_rng(0).normal(0, 12, (384, 384, 1)) * [1, 1, 1, 0]
    ground = (cv2.resize(scenery(3), (384, 384)) + noise).clip(0, 255).astype(np.uint8)
    frames = [
        disc(ground.copy(), 192 + np.cos(at * np.pi / 6) / 2, 192, 170, thickness=2) for at in range(12)
    ]
    return [frame if at in sharp else cv2.GaussianBlur(frame, (0, 0), 0.6) for at, frame in enumerate(frames)]


def test_a_first_frame_that_is_sharper_than_the_rest_is_to_be_left_out(tmp_path):
    (problem,) = check(save_loop(tmp_path, textured([0]))).problems
    assert problem.finding.code == "glitch"
    assert "Frame 0 of a.body is sharper than the rest" in problem.finding.message
    assert problem.finding.remedy == Trim(unit="a.body", start=1, end=0)


@pytest.mark.parametrize(("sharp", "ends"), [([11], [11]), ([0, 11], [11, 0]), (range(3), [])])
def test_an_end_is_sharp_only_if_to_leave_it_out_would_help(tmp_path, sharp, ends):
    (seam,), frames = list_seams(load_project(save_loop(tmp_path, [blank()] * 12))), textured(sharp)
    assert [end.point.index for end in sharp_ends_at(seam, lambda key: frames[key[1]])] == ends


def test_a_loop_that_softens_by_degrees_has_no_sharp_end(tmp_path):
    frames = [cv2.GaussianBlur(frame, (5, 5), 0.2 + at / 16) for at, frame in enumerate(textured(range(12)))]
    (problem,) = check(save_loop(tmp_path, frames)).problems
    assert problem.finding.code != "glitch"
