"""A clip that was made as a loop stays whole, and its faults are reported."""

import cv2
import numpy as np
import pytest

from aval_continuity import init, load_project, loops
from tests import drawings
from tests.characters import stride
from tests.deliveries import write_animation, write_frames
from tests.drawings import cycle
from tests.switches import dial


def delivered(folder, frames, form):
    if form == "folder":
        return write_frames(folder / "art", [frames], ["a"], "{number}.png")
    return write_animation(folder / f"art{form}", frames, [40] * len(frames))


def spoilt(frames, at):
    return [np.roll(frame[::-1], 20, axis=1) if n == at else frame for n, frame in enumerate(frames)]


@pytest.mark.parametrize("form", ["folder", ".apng"])
@pytest.mark.parametrize(("turns", "at"), [(1, 0), (1, 5), (1, 11), (3, 0), (3, 17), (3, 35)])
def test_a_bad_frame_is_reported_and_not_cut_out(turns, at, form, tmp_path):
    clip = delivered(tmp_path, spoilt(stride() * turns, at), form)
    made = init(clip, tmp_path / "out")
    assert made.states[0].range == (0, 12 * turns)
    assert made.report.summary.review


def test_loops_puts_the_whole_first_with_its_faults(tmp_path, cli):
    clip = delivered(tmp_path, spoilt(stride() * 3, 17), ".apng")
    found = loops(clip, output=tmp_path / "out")
    assert (found.made_as_loop, found.loops[0].range, found.loops[0].status) == (True, (0, 36), "review")
    assert load_project(tmp_path / "out").units["loop"].length == 36
    assert cli("loops", clip).out.startswith("This clip seems made as a loop, [0, 36], but")


@pytest.mark.parametrize("form", ["folder", ".webp"])
def test_only_a_repeated_end_is_left_out_and_it_is_named(form, tmp_path, cli):
    turn = cycle(drawings.spinner, 24)
    clip = delivered(tmp_path, [*turn, turn[0]], form)
    made = init(clip, tmp_path / "out")
    assert made.states[0].range == loops(clip).loops[0].range == (0, 24)
    assert any("Left out: frame 24," in note for note in made.notes)
    assert "leaves out frame 24" in cli("loops", clip).out


def test_a_rest_on_the_first_picture_is_kept(tmp_path):
    frames = [*stride(), *[stride()[0]] * 6]
    assert init(delivered(tmp_path, frames, "folder"), tmp_path / "out").states[0].range == (0, 18)


@pytest.mark.parametrize("form", ["folder", ".apng"])
def test_frames_missing_at_the_seam_do_not_shorten_it_further(form, tmp_path):
    frames = cycle(drawings.spinner, 24)[:22]
    assert init(delivered(tmp_path, frames, form), tmp_path / "out").states[0].range == (0, 22)


@pytest.mark.parametrize("form", ["folder", ".apng"])
def test_a_take_is_cut_and_what_is_left_out_is_named(form, tmp_path):
    made = init(delivered(tmp_path, (stride() * 3)[:29], form), tmp_path / "out")
    start, end = made.states[0].range
    assert end - start == 12
    assert any("Left out: frame" in note for note in made.notes)


def test_a_take_whose_cycle_is_not_whole_frames_long_is_still_a_take(tmp_path):
    frames = [drawings.pendulum(number / 14.4) for number in range(37)]
    assert not loops(delivered(tmp_path, frames, "folder")).made_as_loop


@pytest.mark.parametrize(("order", "kept"), [([0, 4], 2), ([0, 4, 0], 2), ([0, 4, 8], 3), ([0, 4, 8, 0], 3)])
def test_the_shortest_loops(order, kept, tmp_path):
    clip = delivered(tmp_path, [stride()[at] for at in order], ".apng")
    assert init(clip, tmp_path / "out").states[0].range == (0, kept)
    if len(order) > 2:
        assert loops(clip, shortest=3).loops[0].range == (0, kept)


def drifting_smoke(length):
    field = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 500, (48, 96, 3)), (0, 0), 5).clip(0, 255)
    shifts = (np.float32([[1, 0, -0.06 * n], [0, 1, 0]]) for n in range(length))
    grain = np.random.default_rng(1).normal(0, 3, (length, 48, 48, 3))
    frames = np.array([cv2.warpAffine(field, shift, (48, 48)) for shift in shifts]) + grain
    return [cv2.cvtColor(frame.clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA) for frame in frames]


def test_a_clip_with_no_cycle_is_not_cut_to_a_stub(tmp_path):
    made = init(delivered(tmp_path, drifting_smoke(90), "folder"), tmp_path / "out", kind="loop")
    assert made.states[0].range == (0, 90)
    assert any("--blend" in note for note in made.notes)


def test_a_cycle_that_slowly_dims_is_still_cut_out(tmp_path):
    frames = [drawings.scaled(frame, 1 - n / 80) for n, frame in enumerate((stride() * 3)[:31])]
    made = init(delivered(tmp_path, frames, "folder"), tmp_path / "out", kind="loop")
    assert len(range(*made.states[0].range)) == 12


def test_a_clip_that_closes_only_by_fading_out_and_in_gets_a_note(tmp_path):
    frames = [drawings.scaled(dial(0, n / 12), min(n / 5, (40 - n) / 5, 1)) for n in range(41)]
    made = init(delivered(tmp_path, frames, "folder"), tmp_path / "out", kind="loop")
    assert any("fades out and in" in note for note in made.notes)


def test_a_short_cycle_that_repeats_after_a_long_lead_in_is_cut_out(tmp_path):
    frames = [dial(max(1 - n / 130, 0), max(n - 130, 0) / 12 + min(n, 130) ** 2 / 9000) for n in range(166)]
    made = init(delivered(tmp_path, frames, "folder"), tmp_path / "out", kind="loop")
    assert len(range(*made.states[0].range)) == 12
