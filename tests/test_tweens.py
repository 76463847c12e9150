"""Clips that zoom or dim their loop: cut short, eased out, or over poses that are held."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, remedies
from tests.drawings import blank, disc, save_pair
from tests.test_exports import studio
from tests.test_fix_joins import hover, spoilt
from tests.test_slips import findings
from training.pictures import straight


def zooming(sound, role, zooms):
    """The hover's ball has the size of the idle's, and it is the whole picture that grows."""
    frames = [
        sound["idle"][n % 12] for n in range(-len(zooms) * (role == "in"), len(zooms) * (role == "out"))
    ]
    return spoilt(frames, zoom=1.25, amounts=zooms)


@pytest.mark.parametrize("ground", [studio, blank])
def test_a_zoom_that_is_cut_short_lacks_frames_and_is_not_hurried_to_its_end(tmp_path, ground):
    sound, ease = hover(ground()), np.arange(1, 13) / 12
    clips = {"hover": spoilt(sound["idle"], zoom=1.25), "out": zooming(sound, "out", 1 - ease)}
    (finding,) = findings(tmp_path / "in", sound | clips | {"in": zooming(sound, "in", 0.75 * ease)})
    assert (finding.code, finding.unit) == ("skip", "in.body")
    assert (finding.remedy.before, 2 <= finding.remedy.frames <= 4) == (12, True)
    assert not fix(tmp_path / "in", tmp_path / "out").changes


def test_a_zoom_that_sets_out_at_full_speed_is_sound(tmp_path):
    idle, ease = hover(blank())["idle"], 1 - 0.5 ** np.arange(1, 13)
    clips = {"idle": [0] * 12, "in": ease, "hover": [1] * 12, "out": 1 - ease}
    clips = {role: spoilt(idle, zoom=1.6, gains=(0.8,) * 3, amounts=own) for role, own in clips.items()}
    assert not findings(tmp_path, clips)


def dimming(sound, ease_in, ease_out):
    clips = {"idle": [0] * 12, "in": ease_in, "hover": [1] * 12, "out": 1 - ease_out}
    return {role: spoilt(sound["idle"], gains=(0.75,) * 3, amounts=own) for role, own in clips.items()}


def test_a_dimming_that_lacks_its_start_is_not_regraded_and_one_that_eases_out_is_sound(tmp_path):
    sound, steady, quick = hover(studio()), np.arange(1, 13) / 12, 1 - 0.5 ** np.arange(1, 13)
    assert not findings(tmp_path / "sound", dimming(sound, quick, quick))
    (finding,) = findings(tmp_path / "short", dimming(sound, 0.25 + 0.75 * steady, steady))
    assert (finding.code, finding.unit, finding.remedy.before) == ("skip", "in.body", 0)


def test_poses_that_are_held_under_a_tween_are_no_glitch(tmp_path):
    def frame(number, level):
        is_waving = number % 16 in (6, 7)
        body = disc(disc(studio(), 48, 52, 16), *((66, 30) if is_waving else (68, 62)), 6, (30, 60, 160, 255))
        return spoilt([body], zoom=1.2, amounts=[level])[0]

    ease = (1 - np.cos(np.arange(1, 17) / 17 * np.pi)) / 2
    levels = {"idle": [0] * 16, "in": ease, "hover": [1] * 16, "out": 1 - ease}
    clips = {role: [frame(n, level) for n, level in enumerate(own)] for role, own in levels.items()}
    for role in "idle", "hover":
        clips[role] *= 2
    assert {finding.code for finding in findings(tmp_path, clips)} <= {"stall"}  # AVAL's, at equal frames


def lifted(pixels):
    plate = cv2.rectangle(np.zeros((192, 384, 4), np.uint8), (64, 72), (320, 136), (40, 100, 230, 255), -1)
    cv2.putText(plate, "Buy now", (104, 118), 0, 1.3, (255,) * 4, 3)
    large = np.roll(cv2.resize(plate, None, fx=4, fy=4), -round(8 * pixels), 0)
    return straight(cv2.resize(large, (192, 96), interpolation=cv2.INTER_AREA))


def lifting(rise=8):
    """A button that is still when idle. Its clips have both their end poses, as an export does."""
    way = [lifted(rise * n / 9) for n in range(10)]
    return {"idle": way[:1] * 6, "in": way, "hover": way[-1:] * 6, "out": way[::-1]}


def causes(folder, clips):
    """But for the pauses that AVAL warns of."""
    return [
        (f.code, f.unit, getattr(f.remedy, "ramp", 0)) for f in findings(folder, clips) if f.code != "stall"
    ]


def test_a_clip_that_is_off_along_its_own_motion_does_not_lack_frames_at_both_ends(tmp_path):
    sound = lifting()
    high = [np.roll(frame, -2, 0) for frame in sound["in"]]
    assert causes(tmp_path, sound | {"in": high}) == [("offset", "in.body", None)]


def test_a_frame_that_only_lengthens_a_still_is_avals_pause_and_no_freeze(tmp_path):
    clips = lifting()
    path = save_pair(tmp_path, clips["idle"], clips["hover"], clips["in"][:-1])
    (finding,) = {finding for seam in check(path).seams for finding in seam.causes}
    assert finding.remedy == remedies.Trim(unit="between", start=1, end=0)
    assert finding.message.endswith("avl compile will warn of a pause.")


def test_crisp_lettering_that_resampling_softens_does_not_hide_a_change_of_size(tmp_path):
    sound, zoom = lifting(2), cv2.getRotationMatrix2D((96, 48), 0, 1.02)
    large = [cv2.warpAffine(frame, zoom, (192, 96)) for frame in sound["in"]]
    assert causes(tmp_path, sound | {"in": large}) == [("scale", "in.body", None)]


@pytest.mark.parametrize(("frames", "is_sound"), [(12, True), (10, False)])
def test_an_ease_in_may_arrive_at_full_speed_but_not_from_further_off(tmp_path, frames, is_sound):
    def switch(level):
        return disc(disc(blank(), 48, 48, 40, (200, 200, 210, 255)), 28 + 40 * level, 48, 14)

    ease = (np.arange(12) / 12) ** 3
    levels = {"idle": [0] * 6, "in": ease[:frames], "hover": [1] * 6, "out": 1 - ease}
    found = causes(tmp_path, {role: list(map(switch, own)) for role, own in levels.items()})
    assert {unit for _, unit, _ in found} == (set() if is_sound else {"in.body"})
