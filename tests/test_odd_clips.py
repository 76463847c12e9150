"""One clip of a hover is unlike the rest, and `check` says which and how."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix
from aval_continuity.mending.morph import between
from tests.drawings import blank, cycle, disc, over, save_pair, scenery, spinner
from tests.mending import error, frames_of, mended
from tests.test_fix_joins import ROLES, hover, save_hover


def problems(path):
    return [(p.finding.code, p.finding.unit, len(p.findings)) for p in check(path).problems]


def spinning():
    return dict.fromkeys(ROLES, cycle(spinner, 16))


@pytest.mark.parametrize(("role", "first"), [("idle", -1), ("hover", 0)], ids=["its frames", "its motion"])
def test_a_loop_that_is_reversed_is_named_and_put_right(tmp_path, role, first):
    sound = spinning()
    save_hover(tmp_path / "in", sound | {role: [sound[role][first - n] for n in range(16)]})
    assert problems(tmp_path / "in") == [("reversal", f"{role}.body", 1)]
    mended(tmp_path)
    assert np.array_equal(frames_of(tmp_path / "out", f"{role}.body"), sound[role])


def test_a_way_out_that_plays_the_way_in_backwards_does_not_make_a_loop_seem_reversed(tmp_path):
    clips = spinning()
    path = save_hover(tmp_path, clips | {"out": [clips["in"][-n] for n in range(16)]})
    assert not [unit for _, unit, _ in problems(path) if unit in ("idle.body", "hover.body")]


def test_a_loop_that_swings_and_drifts_is_not_reversed(tmp_path):
    frames = [over(disc(blank(), 48 + np.cos(n * np.pi / 6), 48, 20), [60 + 2 * n] * 3) for n in range(48)]
    clips = {role: frames[12 * at : 12 * at + 12] for at, role in enumerate(ROLES)}
    assert "reversal" not in [code for code, _, _ in problems(save_hover(tmp_path, clips))]


def test_a_clip_that_has_lost_its_transparency_is_one_finding_that_says_so(tmp_path):
    clips = spinning()
    (problem,) = check(save_hover(tmp_path, clips | {"out": list(map(over, clips["out"]))})).problems
    assert [finding.message for finding in problem.findings] == [
        "out.body meets none of the units that it is joined to: it has no transparency, and they have."
    ]


def test_a_blurred_clip_is_one_finding_for_all_its_joins(tmp_path):
    clips = hover()
    soft = [cv2.GaussianBlur(frame, (0, 0), 2.5) for frame in clips["in"]]
    assert problems(save_hover(tmp_path, clips | {"in": soft})) == [("mismatch", "in.body", 1)]


def test_a_part_that_one_clip_lacks_is_not_painted_out_of_the_others(tmp_path):
    bare = spinning()
    clips = {role: [disc(f.copy(), 88, 8, 5) for f in own] for role, own in bare.items()}
    save_hover(tmp_path / "in", clips | {"out": bare["out"]})
    fixes = fix(tmp_path / "in", tmp_path / "out", accept=["all"])
    assert [unit.unit for unit in fixes.units] == ["out.body"]
    assert error(frames_of(tmp_path / "out", "out.body"), clips["out"]) < 1


def test_a_clip_may_ease_out_and_the_next_start_sharply(tmp_path):
    def slide(along):
        return disc(blank(), 20 + 30 * along, 48, 12)

    eased = [slide(1 - (1 - n / 8) ** 3) for n in range(1, 8)]
    swing = [slide(1 + 0.3 * np.sin(np.pi * n / 12) ** 1.2) for n in range(12)]
    assert problems(save_pair(tmp_path, [slide(0)] * 4, swing, eased)) == []


def test_a_picture_between_two_has_one_arm_and_not_the_ghosts_of_two():
    def pose(degrees):
        tip = 48 + 36 * np.cos(np.radians(degrees)), 48 + 36 * np.sin(np.radians(degrees))
        arm = cv2.line(disc(blank(), 48, 48, 18), (48, 48), np.rint(tip).astype(int), (220, 90, 30, 255), 7)
        return over(arm, (140, 180, 200)).astype(np.float32) / 255

    first, middle, last = map(pose, (0, 12, 24))
    assert cv2.norm(between(first, last, 0.5), middle) < 0.5 * cv2.norm((first + last) / 2, middle)


def test_a_jump_of_faint_noise_is_not_blamed_on_the_artwork(tmp_path):
    bright = np.rint(scenery(3) * [0.15, 0.15, 0.15, 1] + [205, 205, 205, 0])
    grains = np.random.default_rng(0).normal(0, 1, (2, 96, 96, 1)) * [1, 1, 1, 0]
    first, second = ([np.rint(bright + grain).astype(np.uint8)] * 6 for grain in grains)
    (problem,) = check(save_pair(tmp_path, first, second)).problems
    assert problem.finding.code == "jump" and "faint noise" in problem.finding.fix
