"""Faults that reduced frames hide: noise, softness, combing and blocks, in footage of a real size."""

from functools import cache

import cv2
import numpy as np
import pytest

from aval_continuity import check, remedies
from aval_continuity.features.detail_jumps import plainest_jump
from aval_continuity.features.swatches import lost_grain
from aval_continuity.measure.swatches import swatches_of
from aval_continuity.media import Frame
from tests.drawings import replaced, save_loop, save_pair, scaled
from tests.support import document, save, use_video, write_video

WIDTH, HEIGHT, LENGTH = 448, 256, 16


@cache
def scenery():
    """Hills of light and shade, of which some have a fine texture."""
    noise = np.random.default_rng(1).normal(size=(3, HEIGHT, WIDTH)).astype(np.float32)
    fine, broad, rough = (
        cv2.GaussianBlur(each, (0, 0), n) for each, n in zip(noise, (0.8, 6, 25), strict=True)
    )
    return opaque(
        (120 + 600 * broad + 25 * fine * (0.6 + 40 * rough).clip(0.2, 2))[..., None] * [1, 0.9, 0.8]
    )


def opaque(rgb):
    return cv2.cvtColor(np.rint(rgb[..., :3]).clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA)


@cache
def loop():
    angles = 2 * np.pi * np.arange(LENGTH) / LENGTH
    centres = (np.column_stack([np.cos(angles), np.sin(angles)]) * 30 + (224, 128)).astype(int).tolist()
    return [cv2.circle(scenery().copy(), at, 30, (230, 60, 40, 255), -1, cv2.LINE_AA) for at in centres]


def blurred(frame, sigma=1.2):
    return cv2.GaussianBlur(frame, (0, 0), sigma)


def noisy(frame):
    return opaque(frame + np.random.default_rng(frame.sum()).normal(0, 8, (HEIGHT, WIDTH, 1)))


def combed(frame):
    return np.where(np.arange(HEIGHT)[:, None, None] % 2, np.roll(frame, 2, 1), np.roll(frame, -2, 1))


def blocky(frame):
    return cv2.resize(frame, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA).repeat(4, 0).repeat(4, 1)


def causes(path):
    return list({finding: None for seam in check(path).seams for finding in seam.causes})


@pytest.mark.parametrize(
    ("spoil", "frames", "words"),
    [
        (blurred, range(5, 6), "Frame 5 of a.body is softer"),
        (noisy, range(3, 10), "Frames 3 to 9 of a.body are noisier"),
        (combed, range(6, 12), "Frames 6 to 11 of a.body are more combed"),
        (blocky, range(10, 16), "Frames 10 to 15 of a.body are harder-edged"),
    ],
)
def test_a_run_of_frames_is_a_glitch_with_what_it_looks_like(tmp_path, spoil, frames, words):
    (finding,) = causes(save_loop(tmp_path, replaced(loop(), frames, spoil)))
    assert (finding.code, finding.message) == ("glitch", f"{words} than the rest.")
    assert finding.remedy == remedies.ReplaceFrames(unit="a.body", first=frames.start, frames=len(frames))


def test_a_run_in_video_may_wrap_round_a_loops_seam(tmp_path):
    frames = replaced(loop(), (14, 15, 0, 1, 2), lambda frame: blurred(frame, 2))
    write_video(
        tmp_path / "clip.mp4", frames, "libx264", "yuv420p", options={"crf": "18", "preset": "veryfast"}
    )
    (finding,) = causes(save(tmp_path, use_video(document(["a"], LENGTH, (WIDTH, HEIGHT)), "clip.mp4")))
    assert finding.remedy == remedies.ReplaceFrames(unit="a.body", first=14, frames=5)


def test_a_clip_that_is_noisier_than_both_its_neighbours_is_one_problem(tmp_path):
    (finding,) = causes(save_pair(tmp_path, loop(), loop(), [*map(noisy, loop())]))
    assert finding.message == "between is noisier than the units that it is joined to."


def test_a_clip_that_is_both_dark_and_soft_gets_both_findings(tmp_path):
    found = causes(save_pair(tmp_path, loop(), loop(), [scaled(blurred(frame), 0.85) for frame in loop()]))
    assert sorted((f.code, f.unit) for f in found) == [("colour", "between"), ("mismatch", "between")]


def jump_in(frames):
    swatches = [swatches_of(Frame.from_rgba(frame), (WIDTH, HEIGHT)).numbers for frame in frames]
    return plainest_jump(np.array(swatches), cyclic=False)


@pytest.mark.parametrize("most", [3, 10])
def test_a_blur_that_grows_from_its_first_frame_is_no_jump_but_one_that_stays_is(most):
    easing = [blurred(scenery(), most * (1 - (1 - n / 10) ** 3)) for n in range(1, 9)]
    assert jump_in([scenery()] * 8 + easing) is None
    assert jump_in([scenery()] * 8 + easing[:1] * 8).step == 7


def test_the_blur_of_a_quick_pan_is_no_jump():
    pan = [cv2.blur(np.roll(scenery(), 8 * n, 1), (5, 1)) for n in range(1, 7)]
    assert jump_in([scenery()] * 8 + pan + [np.roll(scenery(), 56, 1)] * 8) is None


def test_a_still_that_slides_by_half_pixels_has_no_jump():
    art, places = blocky(scenery()), [0] * 12 + [1.5, 3, 4.5] + [6] * 12
    slide = [cv2.warpAffine(art, np.float32([[1, 0, x], [0, 1, x]]), (WIDTH, HEIGHT)) for x in places]
    assert jump_in(slide) is None


@pytest.mark.parametrize(("keys", "is_lost"), [({0}, True), (set(), False), (set(range(8)), False)])
def test_grain_is_lost_only_if_a_key_frame_has_it_and_the_frames_made_from_that_do_not(keys, is_lost):
    frames = (Frame.from_rgba(frame) for frame in (noisy(scenery()), *[scenery()] * 7))
    swatches = [swatches_of(f, (WIDTH, HEIGHT))._replace(is_key=n in keys) for n, f in enumerate(frames)]
    assert (lost_grain(swatches) > 0.5) == is_lost
