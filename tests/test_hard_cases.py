"""Faults that hide behind each other, or that another cause could be made to explain."""

import cv2
import numpy as np
import pytest

from aval_continuity import check
from tests import drawings
from tests.characters import ring_clips, save_ring, stride
from tests.drawings import SIDE, blank, cycle, disc, found, over, replaced, save_loop, scaled, scenery
from tests.support import body, document, edge, save


def zoomed(picture, factor=1, turn=0):
    matrix = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), turn, factor)
    return cv2.warpAffine(picture, matrix, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def calm(time):
    return zoomed(scaled(scenery(3), 0.4), 1.1 + 0.004 * np.sin(2 * np.pi * time))


def causes_in(path):
    return {cause for causes in found(path).values() for cause in causes}


@pytest.mark.parametrize("gain", [0, 0.6])
@pytest.mark.parametrize("bad", [[5, 20], [3, 8, 13, 18, 23, 28], [2, 6, 10, 14, 18, 22, 26, 30]], ids=len)
def test_each_dark_frame_of_calm_footage_is_a_glitch(tmp_path, bad, gain):
    frames = replaced(cycle(calm, 32), bad, lambda frame: scaled(frame, gain))
    assert found(save_loop(tmp_path, frames)) == {f"a.body:inside@{n}": [("glitch", "a.body")] for n in bad}


def test_a_run_of_black_frames_is_one_glitch_and_no_regrade(tmp_path):
    (problem,) = check(
        save_loop(tmp_path, replaced(cycle(calm, 32), range(9, 16), lambda f: scaled(f, 0)))
    ).problems
    assert problem.finding.message == "Frames 9 to 15 of a.body do not belong: the picture vanishes."


def test_a_lamp_that_only_blinks_means_to(tmp_path):
    assert found(save_loop(tmp_path, [drawings.button(6 <= n % 15 < 9) for n in range(45)])) == {}


def test_a_slow_first_step_is_no_stall_but_a_repeated_frame_before_it_is(tmp_path):
    frames = list(map(circling, [0, 0.05, 0.19, 0.33, 0.47, 0.6, 0.73, 0.87]))
    assert found(save_loop(tmp_path / "sound", frames)) == {}
    for shift in (0, 1):  # and the same if the slow step is the last
        turn = frames[shift:] + frames[:shift]
        assert found(save_loop(tmp_path / str(shift), turn + turn[:1])) == {
            "a.body:loop": [("stall", "a.body")]
        }


def circling(time):
    return disc(blank(), 48 + 5 * np.cos(2 * np.pi * time), 48 + 5 * np.sin(2 * np.pi * time), 30)


def zooming(frames):
    return [zoomed(scenery(1), 1.4 - 0.012 * n) for n in frames]


def save_intro(folder, intro):
    doc = document(["a"], 4, (SIDE, SIDE), spare=len(intro))
    doc["units"].append({"id": "intro", "kind": "one-shot", "source": "art", "range": [4, 4 + len(intro)]})
    doc["states"][0]["initialUnit"] = "intro"
    return save(folder, doc, zooming([30] * 4) + intro)


@pytest.mark.parametrize(
    ("shown", "code"),
    [
        (np.zeros_like, "glitch"),
        (lambda _: over(drawings.button(1)), "glitch"),
        (lambda _: zooming([9])[0], "stall"),
    ],
    ids=["blank", "card", "frozen"],
)
def test_a_hole_in_an_intro(tmp_path, shown, code):
    assert causes_in(save_intro(tmp_path, replaced(zooming(range(30)), range(10, 18), shown))) == {
        (code, "intro")
    }


def save_there_and_back(folder, hover, enter):
    """`a` and `hover` are stills, and the way back is `enter` as it should be, in reverse."""
    doc = document(["a", "b"], 8, (SIDE, SIDE), spare=len(enter) + 15)
    doc["edges"], start = [edge("a", "b"), edge("b", "a")], 16
    for way, name, length in zip(doc["edges"], ("enter", "leave"), (len(enter), 15), strict=True):
        doc["units"].append(
            {"id": name, "kind": "bridge", "source": "art", "range": [start, start := start + length]}
        )
        way["transition"] = {"kind": "locked", "unit": name}
    return save(folder, doc, [*zooming([0] * 8), *[hover] * 8, *enter, *zooming(range(15, 0, -1))])


def test_a_state_that_fits_neither_of_its_bridges_is_blamed(tmp_path):
    hover = cv2.GaussianBlur(zooming([16])[0], (0, 0), 5)
    assert causes_in(save_there_and_back(tmp_path, hover, zooming(range(1, 16)))) == {("mismatch", "b.body")}


def test_a_gap_in_a_bridge_is_not_mended_by_moving_the_frames_that_fit(tmp_path):
    enter = zooming([1, 2, 3, 4, 5, 11, 12, 13, 14, 15])
    assert found(save_there_and_back(tmp_path, zooming([16])[0], enter)) == {
        "enter:inside@5": [("skip", "enter")]
    }


def test_a_stray_last_frame_does_not_have_all_the_others_rescaled(tmp_path):
    doc = document(["a"], 21, (SIDE, SIDE)) | {"units": [body("a.body", 0, 21, playback="finite")]}
    assert found(save(tmp_path, doc, zooming([*range(20), 0]))) == {
        "a.body:inside@20": [("glitch", "a.body")]
    }


def test_a_drift_that_snaps_back_is_no_skip(tmp_path):
    frames = [over(drawings.spinner(n / 32), zoomed(scenery(2), 1.2, n / 5)) for n in range(32)]
    assert causes_in(save_loop(tmp_path, frames)) == {("mismatch", "a.body")}


def test_a_blur_is_no_pulse(tmp_path):
    grainy = scenery(1) + np.random.default_rng(0).integers(0, 14, (SIDE, SIDE, 1), np.uint8) * np.uint8(
        [1, 1, 1, 0]
    )
    frames = cycle(
        lambda time: zoomed(grainy // np.uint8([2, 2, 2, 1]), 1.05 + 0.002 * np.sin(2 * np.pi * time)), 32
    )
    frames = replaced(frames, range(9, 17), lambda frame: cv2.GaussianBlur(frame, (0, 0), 2))
    assert causes_in(save_loop(tmp_path, frames)) == {("glitch", "a.body")}


def ping(time):
    return disc(
        disc(blank(), 48, 48, 10 + 34 * time, (40, 140, 230, round(200 * (1 - time) ** 2))), 48, 48, 10
    )


def squashing(time):
    if not time:
        return cv2.ellipse(blank(), (48, 84), (15, 8), 0, 0, 360, (220, 90, 30, 255), -1, cv2.LINE_AA)
    return drawings.bounce(time)


@pytest.mark.parametrize("draw", [ping, squashing])
@pytest.mark.parametrize("ground", [(255, 255, 255), (20, 24, 30)])
def test_a_fade_and_a_squash_are_sound_on_a_backdrop_too(tmp_path, draw, ground):
    assert causes_in(save_loop(tmp_path, [over(frame, ground) for frame in cycle(draw, 32)])) == set()


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda frame: frame, set()),
        (lambda frame: np.roll(frame, -10, axis=0), {("offset", "walk_e.body")}),
    ],
    ids=["sound", "higher"],
)
def test_a_ring_in_front_of_scenery(tmp_path, damage, expected):
    clips = ring_clips()
    clips[2] = list(map(damage, clips[2]))
    assert (
        causes_in(save_ring(tmp_path, [[over(frame, scenery(5)) for frame in clip] for clip in clips]))
        == expected
    )


@pytest.mark.parametrize(
    ("damage", "code"),
    [(lambda clip: clip[::-1], "reversal"), (lambda clip: clip[:, ::-1].copy(), "mismatch")],
)
@pytest.mark.parametrize("name", ["walker", "runner"])
def test_a_facing_that_runs_backwards_or_is_upside_down(tmp_path, name, damage, code):
    clips = ring_clips(name=name)
    clips[2] = damage(clips[2])
    assert causes_in(save_ring(tmp_path, clips)) == {(code, "walk_e.body")}


@pytest.mark.parametrize("finish", [np.copy, over])
def test_a_flicker_among_running_limbs(tmp_path, finish):
    frames = replaced(stride(name="runner"), [5], lambda frame: scaled(frame, 0.78))
    assert found(save_loop(tmp_path, list(map(finish, frames)))) == {
        "a.body:inside@5": [("glitch", "a.body")]
    }


def _blot(frame):
    frame = frame.copy()
    frame[4:11, 4:11] = 255
    return frame


def _headless(frame):
    top = np.flatnonzero(frame[..., 3].any(axis=1))[0]
    return frame * (np.arange(len(frame)) >= top + 18)[:, None, None]


def _captioned(frame):
    return cv2.putText(frame.copy(), "v2", (2, 92), 0, 0.5, (255, 255, 255, 255))


@pytest.mark.parametrize("name", ["walker", "runner"])
@pytest.mark.parametrize("mar", [_blot, _headless, _captioned])
def test_quick_limbs_hide_nothing_that_one_frame_gains_or_loses(tmp_path, name, mar):
    assert causes_in(save_loop(tmp_path, replaced(stride(name=name), [6], mar))) == {("glitch", "a.body")}


SYMMETRIC = pytest.mark.xfail(reason="the scorer may miss one mirrored frame whose outline is much the same")


@pytest.mark.parametrize("name", ["runner", pytest.param("walker", marks=SYMMETRIC)])
def test_one_frame_that_faces_the_other_way(tmp_path, name):
    frames = replaced(stride(name=name), [5], lambda frame: frame[:, ::-1])
    assert causes_in(save_loop(tmp_path, frames)) == {("glitch", "a.body")}


def test_a_facing_in_video_range_shows_in_its_blacks(tmp_path):
    clips = ring_clips()
    clips[2][..., :3] = 16 + clips[2][..., :3] * (219 / 255)
    assert causes_in(save_ring(tmp_path, clips)) == {("colour", "walk_e.body")}
