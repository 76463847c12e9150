"""Faults inside a unit that is longer than the scorer's window, or that last for many of its frames."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, remedies
from tests.characters import stride
from tests.drawings import button, cycle, over, pendulum, replaced, save_loop, save_pair, scaled, scrolling
from tests.mending import error, frames_of, mended
from tests.retouching import transform
from tests.scenes import meadow
from tests.support import document, save

RETOUCHES = {
    remedies.Grade: lambda frame: scaled(frame, 0.93),
    remedies.Shift: lambda frame: np.roll(frame, 5, 0),
    remedies.Scale: lambda frame: transform([frame], 1.06, (48, 48), (0, 0))[0],
}
GRASS = meadow(1)[0][:, :96]


def swing(time):
    """A small subject on a still set with fine detail, as a video generator makes."""
    return over(pendulum(time), GRASS)


def remedies_for(path):
    findings = {finding for seam in check(path).seams for finding in seam.causes}
    return [(type(f.remedy), f.unit, getattr(f.remedy, "range", None)) for f in findings]


@pytest.mark.parametrize("kind", RETOUCHES)
@pytest.mark.parametrize("span", [(30, 50), (60, 100), (12, 58)])
def test_a_part_of_a_long_loop_that_is_off_is_one_problem_and_no_creep(tmp_path, kind, span):
    frames = replaced(cycle(swing, 100), range(*span), RETOUCHES[kind])
    assert remedies_for(save_loop(tmp_path, frames)) == [(kind, "a.body", span)]


@pytest.mark.parametrize("kind", RETOUCHES)
def test_a_jump_that_stays_until_the_end_of_a_bridge_is_no_creep(tmp_path, kind):
    loop = cycle(swing, 40)
    path = save_pair(tmp_path, loop, loop, replaced(loop, range(22, 40), RETOUCHES[kind]))
    assert remedies_for(path) == [(kind, "between", (22, 40))]


@pytest.mark.parametrize(
    ("kind", "span"),
    [
        (remedies.Shift, (8, 17)),
        (remedies.Shift, (15, 24)),
        (remedies.Scale, (8, 17)),
        (remedies.Scale, (15, 24)),
    ],
)
def test_fix_brings_back_those_frames_and_touches_no_other(tmp_path, kind, span):
    sound = cycle(swing, 24)
    save_loop(tmp_path / "in", frames := replaced(sound, range(*span), RETOUCHES[kind]))
    assert [unit.repainted for unit in mended(tmp_path).units] == [tuple(range(*span))]
    assert error(frames_of(tmp_path / "out"), sound) < 0.4 * error(frames, sound)


def test_fix_brings_back_the_end_of_a_bridge_since_its_jump_does_not_stay(tmp_path):
    loop = cycle(swing, 40)
    save_pair(tmp_path / "in", loop, loop, replaced(loop, range(22, 40), RETOUCHES[remedies.Shift]))
    assert [unit.repainted for unit in mended(tmp_path).units] == [tuple(range(22, 40))]


def test_a_freeze_in_full_flight_is_not_excused_by_a_rest_elsewhere(tmp_path):
    times = np.sin(np.pi * np.minimum(np.arange(10, 100) % 90 / 56, 1)) ** 2
    frames = [swing(0.25 * time) for time in times]
    assert remedies_for(save_loop(tmp_path / "sound", frames)) == []
    frozen = save_loop(tmp_path / "frozen", frames[:32] + [frames[32]] * 4 + frames[32:])
    assert remedies_for(frozen) == [(remedies.DropFrames, "a.body", None)]


def test_a_freeze_in_a_quick_gesture_is_proved_though_the_clip_mostly_rests(tmp_path):
    times = np.cumsum([0.002] * 28 + [0.01, 0.03, 0, 0, 0, 0, 0.04, 0.03, 0.02, 0.01] + [0.002] * 10)
    frames = list(map(swing, times - 0.1))
    path = save_pair(tmp_path, [swing(-0.1)] * 4, [swing(times[-1] - 0.098)] * 4, frames)
    assert remedies_for(path) == [(remedies.DropFrames, "between", None)]


def test_fix_does_not_trim_the_rest_after_a_glow_that_comes_and_goes(tmp_path):
    save_loop(tmp_path / "in", [button(lit / 4) for lit in (0, 1, 2, 3, 4, 3, 2, 1, 0, 0, 0)])
    assert not fix(tmp_path / "in", tmp_path / "out").changes


def test_a_loop_whose_second_half_is_off_is_no_creep(tmp_path):
    frames = replaced(stride(90, 24), range(12, 24), lambda frame: np.roll(frame, 4, 1))
    assert remedies_for(save_loop(tmp_path, frames)) == [(remedies.Shift, "a.body", (12, 24))]


def soft(frame):
    return cv2.GaussianBlur(frame, (0, 0), 2)


def causes_of(path):
    return [(f.code, f.remedy) for f in {finding for seam in check(path).seams for finding in seam.causes}]


@pytest.mark.parametrize(("first", "frames"), [(22, 40), (56, 40), (80, 36)])
def test_a_long_run_of_bad_frames_ends_where_it_does_and_not_where_a_window_does(tmp_path, first, frames):
    grassy = cycle(swing, 24, 96)
    path = save_loop(tmp_path, replaced(grassy, [n % 96 for n in range(first, first + frames)], soft))
    assert causes_of(path) == [("glitch", remedies.ReplaceFrames(unit="a.body", first=first, frames=frames))]


def test_two_runs_of_a_pan_in_each_others_places_are_put_in_order_and_not_moved(tmp_path):
    sound = cycle(scrolling, 96)
    save_loop(tmp_path / "in", sound[:24] + sound[34:44] + sound[24:34] + sound[44:])
    (problem,) = check(tmp_path / "in").problems
    assert problem.finding.message == "In a.body, frames 34 to 43 should come before frames 24 to 33."
    assert not fix(tmp_path / "in", tmp_path / "out").report.problems
    assert error(frames_of(tmp_path / "out"), sound) == 0


def test_a_long_freeze_is_at_fault_and_not_the_frames_that_catch_up(tmp_path):
    sound = cycle(scrolling, 96)
    path = save_loop(tmp_path, replaced(sound, range(20, 60), lambda _: sound[19]))
    assert causes_of(path) == [("stall", remedies.ReplaceFrames(unit="a.body", first=20, frames=40))]
    assert "for 40 frames on frame 19 of a.body" in check(path).problems[0].finding.message


@pytest.mark.parametrize(("change", "code"), [(soft, "glitch"), (RETOUCHES[remedies.Grade], "colour")])
def test_a_part_of_an_intro_that_is_off_is_no_cut_to_another_shot(tmp_path, change, code):
    loop = cycle(swing, 16)
    doc = document(["a"], 16, (96, 96), spare=32)
    doc["units"].append({"id": "intro", "kind": "one-shot", "source": "art", "range": [16, 48]})
    doc["states"][0]["initialUnit"] = "intro"
    path = save(tmp_path, doc, loop + replaced(loop * 2, range(10, 20), change))
    assert [found for found, _ in causes_of(path)] == [code]
