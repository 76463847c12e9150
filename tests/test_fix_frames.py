"""`fix` restores a bad frame from itself, and paints out what pops."""

import cv2
import numpy as np
import pytest

from aval_continuity import fix
from tests.characters import stride
from tests.drawings import disc, over, replaced, save_loop, save_pair, scaled
from tests.mending import error, frames_of, mended
from tests.support import body, document, save


def turned(frame, degrees=0, zoom=1):
    return cv2.warpAffine(frame, cv2.getRotationMatrix2D((48, 60), degrees, zoom), (96, 96))


def combed(frame):
    return np.where(np.arange(96)[:, None, None] % 2, np.roll(frame, 5, 1), frame)


def fixed(tmp_path, frames, **options):
    save_loop(tmp_path / "in", frames)
    return fix(tmp_path / "in", tmp_path / "out", jobs=1, **options)


def test_a_blank_frame_with_nothing_before_it_is_held_over_or_left_out(tmp_path):
    frames = [over(frame) for frame in stride(length=24)]
    doc = document(["a"], 24, (96, 96))
    doc["units"] = [body("a.body", 0, 24, playback="finite")]
    save(tmp_path / "in", doc, [scaled(frames[0], 0), *frames[1:]])
    mended(tmp_path)
    after = frames_of(tmp_path / "out")
    assert np.array_equal([after[0], *after[-23:]], [frames[1], *frames[1:]])


DAMAGE = {
    "flipped": (lambda frame: frame[:, ::-1], 0),
    "turned back": (lambda frame: turned(frame, 30), 0.3),
    "scaled": (lambda frame: turned(frame, zoom=0.75), 0.4),
    "negative": (lambda frame: np.dstack([255 - frame[..., :3], frame[..., 3]]), 0),
    "opaque": (lambda frame: frame // np.uint8([1, 1, 1, 2]), 0.1),
    "deinterlaced": (combed, 0.4),
    "patched": (lambda frame: disc(frame.copy(), 48, 24, 7, (0, 0, 90, 255)), 0.35),
}


@pytest.mark.parametrize("how", DAMAGE)
def test_a_bad_frame_keeps_its_own_pose(tmp_path, how):
    sound, (damage, left) = stride(name="runner" if how == "flipped" else "walker"), DAMAGE[how]
    frames = replaced(sound, [5], damage)
    fixes = fixed(tmp_path, frames)
    assert [how in change.done for change in fixes.changes] == [True] and not fixes.report.problems
    assert error(frames_of(tmp_path / "out"), sound) <= left * error(frames, sound)


def test_a_blurred_frame_gets_the_detail_of_its_neighbours(tmp_path):
    sound = [over(frame) for frame in stride(length=36)]
    frames = replaced(sound, [9], lambda frame: cv2.GaussianBlur(frame, (0, 0), 2))
    (change,) = fixed(tmp_path, frames).changes
    assert "detail" in change.done and change.invented
    assert error(frames_of(tmp_path / "out"), sound) < 0.6 * error(frames, sound)


@pytest.mark.parametrize(("hold", "bad"), [(2, [8]), (2, [9]), (2, [9, 10]), (3, [11])])
def test_a_blank_frame_in_footage_that_holds_each_picture_is_the_rest_of_its_hold(tmp_path, hold, bad):
    sound = [frame for frame in stride() for _ in range(hold)]
    fixed(tmp_path, replaced(sound, bad, np.zeros_like))
    assert np.array_equal(frames_of(tmp_path / "out"), sound)


def test_frames_that_play_backwards_are_put_in_order(tmp_path):
    sound = stride(length=24)
    fixed(tmp_path, sound[:4] + sound[8:3:-1] + sound[9:])
    assert np.array_equal(frames_of(tmp_path / "out"), sound)


def test_a_punch_is_only_offered(tmp_path):
    fixes = fixed(tmp_path, replaced(stride(), [5], lambda frame: turned(frame, zoom=1.2)))
    assert not fixes.changes and [offer.doubt for offer in fixes.offers] == ["a punch may be meant"]


def on_sky(gains):
    return [over(scaled(*each), (90, 160, 200)) for each in zip(stride(), gains, strict=True)]


@pytest.mark.parametrize("dark", [[5], range(12)], ids=["a frame", "a whole unit"])
def test_a_subject_is_regraded_and_its_backdrop_is_not(tmp_path, dark):
    sound, frames = on_sky([1] * 12), on_sky([0.6 if n in dark else 1 for n in range(12)])
    save_pair(tmp_path / "in", sound, frames)
    assert not fix(tmp_path / "in", tmp_path / "out", accept=["all"], jobs=1).report.problems
    after = frames_of(tmp_path / "out", "b.body")
    assert error(after, sound) < 0.4 * error(frames, sound) and error(after[:, :, :8], sound[0][:, :8]) < 1


def test_a_creep_that_gathers_pace_is_followed(tmp_path):
    sound = stride() * 2
    frames = [scaled(frame, 1 - 0.3 * (number / 23) ** 2) for number, frame in enumerate(sound)]
    fixed(tmp_path, frames)
    assert error(frames_of(tmp_path / "out"), sound) < 0.25 * error(frames, sound)


def test_what_pops_in_is_painted_out_if_that_is_accepted(tmp_path):
    save_pair(tmp_path / "in", stride(), [disc(frame.copy(), 76, 20, 4) for frame in stride()])
    assert not fix(tmp_path / "in", tmp_path / "plain", jobs=1).changes
    assert not fix(tmp_path / "in", tmp_path / "out", accept=["all"], jobs=1).report.problems
    assert error(frames_of(tmp_path / "out", "b.body"), stride()) < 0.1


def test_a_bad_frame_between_two_held_poses_gets_its_own_pose(tmp_path):
    poses = stride()
    frames = [poses[pose] for pose, hold in ((0, 3), (3, 5), (6, 2), (9, 4)) for _ in range(hold)]
    save_loop(
        tmp_path / "in", replaced(frames, [7], lambda frame: disc(frame.copy(), 48, 48, 30, (9, 9, 9, 255)))
    )
    fix(tmp_path / "in", tmp_path / "out", accept=["all"])
    assert any(np.array_equal(frames_of(tmp_path / "out")[7], frames[n]) for n in (6, 8))
