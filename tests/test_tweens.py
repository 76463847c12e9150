"""Clips that zoom or dim their loop: cut short, eased out, or over poses that are held."""

import numpy as np
import pytest

from aval_continuity import fix
from tests.drawings import blank, disc
from tests.test_exports import studio
from tests.test_fix_joins import hover, spoilt
from tests.test_slips import findings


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
