"""Slips in one clip's transparency: a matte, a veil, a choke, and alpha that is inverted, faint or hard."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, remedies
from tests.drawings import blank, disc, save_pair
from tests.mending import error, frames_of, mended
from tests.test_fix_joins import hover, save_hover, spoilt
from tests.test_slips import findings


def on_a_shadow(colour=(40, 60, 150)):
    """The ball has a soft shadow, which stays still."""
    shadow = disc(blank(), 48, 66, 16, (*colour, 150))
    shadow[..., :3], shadow[..., 3] = colour, cv2.GaussianBlur(shadow[..., 3], (0, 0), 5)
    return hover(shadow)


def exported(frames, export):
    parts = (export(frame[..., :3] / 255, frame[..., 3:] / 255) for frame in frames)
    return [np.rint(255 * np.dstack(each).clip(0, 1)).astype(np.uint8) for each in parts]


def matted(frames, matte):
    return exported(frames, lambda rgb, alpha: (rgb * alpha + np.divide(matte, 255) * (1 - alpha), alpha))


def choked(rgb, alpha):
    return rgb, cv2.erode(alpha, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3)))


@pytest.mark.parametrize(
    ("role", "matte", "words"),
    [
        ("hover", (255,) * 3, "mixed with white"),
        ("out", (0, 255, 0), "mixed with green"),
        ("idle", (0,) * 3, "too dark"),
    ],
)
def test_a_matte_is_named_and_taken_out(tmp_path, role, matte, words):
    sound = on_a_shadow()
    clips = sound | {role: matted(sound[role], matte)}
    (finding,) = findings(tmp_path / "in", clips)
    assert words in finding.message
    assert finding.remedy == remedies.Unpremultiply(unit=f"{role}.body", range=(0, 12), matte=matte)
    assert [unit.unit for unit in mended(tmp_path).units] == [f"{role}.body"]
    assert error(frames_of(tmp_path / "out", f"{role}.body"), sound[role]) < 0.3


@pytest.mark.parametrize(("roles", "level"), [("in out", 255), ("in out", 0), ("hover out", 0)])
def test_several_clips_may_have_the_same_matte(tmp_path, roles, level):
    sound, matte = on_a_shadow(), (level,) * 3
    found = findings(tmp_path, sound | {role: matted(sound[role], matte) for role in roles.split()})
    assert {(f.unit, f.remedy.matte) for f in found} == {(f"{role}.body", matte) for role in roles.split()}


def test_the_one_clip_that_is_not_premultiplied_is_not_called_too_light(tmp_path):
    sound = on_a_shadow()
    found = findings(
        tmp_path, {role: matted(sound[role], (0,) * 3) for role in sound} | {"idle": sound["idle"]}
    )
    assert found
    assert all(finding.unit != "idle.body" and "too dark" in finding.message for finding in found)


def test_a_matte_of_an_unusual_colour_is_measured_and_only_offered(tmp_path):
    sound = on_a_shadow()
    save_hover(tmp_path / "in", sound | {"hover": matted(sound["hover"], (200, 40, 90))})
    (offer,) = fix(tmp_path / "in", tmp_path / "out").offers
    assert offer.changes[0].remedy.matte == pytest.approx((200, 40, 90), abs=3)


def test_a_dark_shadow_beside_one_that_is_too_light_is_not_changed_unasked(tmp_path):
    sound = on_a_shadow((20, 20, 30))["idle"]
    save_pair(tmp_path / "in", sound, exported(sound, BEYOND_FIX["is too light"][1]))
    assert not fix(tmp_path / "in", tmp_path / "out").changes


BEYOND_FIX = {
    "is inverted": ("in", lambda rgb, alpha: (rgb, 1 - alpha)),
    "is 10% opaque": ("idle", lambda rgb, alpha: (rgb, 0.1 + 0.9 * alpha)),
    "in full range": ("hover", lambda rgb, alpha: (rgb, (16 + 219 * alpha) / 255)),
    "only 80% as opaque": ("hover", lambda rgb, alpha: (rgb, 0.8 * alpha)),
    "either solid or clear": ("out", lambda rgb, alpha: (rgb, alpha > 0.5)),
    "is too light": ("hover", lambda rgb, alpha: (rgb / alpha.clip(0.001), alpha)),
    "1 pixel tighter": ("hover", choked),
}


@pytest.mark.parametrize("words", BEYOND_FIX)
def test_a_slip_that_lost_something_is_named_in_its_own_clip(tmp_path, words):
    sound, (role, export) = on_a_shadow(), BEYOND_FIX[words]
    (finding,) = findings(tmp_path, sound | {role: exported(sound[role], export)})
    assert words in f"{finding.message} {finding.fix}"
    assert finding.remedy == remedies.ReplaceFrames(unit=f"{role}.body", first=0, frames=12)


def test_a_shadow_that_was_turned_off_is_named(tmp_path):
    (finding,) = findings(tmp_path, on_a_shadow() | {"hover": hover(blank())["hover"]})
    assert "such as a shadow or a glow, is missing from hover.body" in finding.message


@pytest.mark.parametrize("words", ["is too light", "1 pixel tighter"])
def test_fix_does_not_regrade_or_scale_for_such_a_slip(tmp_path, words):
    sound, (role, export) = on_a_shadow(), BEYOND_FIX[words]
    save_hover(tmp_path / "in", sound | {role: exported(sound[role], export)})
    assert not fix(tmp_path / "in", tmp_path / "out", accept=["all"]).changes


@pytest.mark.parametrize(
    ("how", "remedy"), [({"zoom": 0.92}, remedies.Scale), ({"gains": (1.3, 1.3, 1.3)}, remedies.Grade)]
)
def test_a_zoom_is_no_choke_and_a_grade_no_matte(tmp_path, how, remedy):
    sound = on_a_shadow()
    (finding,) = findings(tmp_path, sound | {"hover": spoilt(sound["hover"], **how)})
    assert (finding.unit, type(finding.remedy)) == ("hover.body", remedy)


def test_one_frame_with_a_veil_does_not_accuse_its_whole_clip(tmp_path):
    sound = on_a_shadow()
    veiled = exported(sound["in"][:1], lambda rgb, alpha: (rgb, 0.2 + 0.8 * alpha))
    (finding,) = findings(tmp_path, sound | {"in": veiled + sound["in"][1:]})
    assert finding.remedy == remedies.ReplaceFrames(unit="in.body", first=0, frames=1)


def test_a_veil_that_fades_in_for_the_hover_is_meant(tmp_path):
    def dimmed(frames, shares):
        pairs = zip(frames, shares, strict=True)
        return [
            exported([frame], lambda rgb, a, s=share: (rgb, s + (1 - s) * a))[0] for frame, share in pairs
        ]

    sound, ease = on_a_shadow(), 0.15 * (1 - np.cos(np.arange(12) / 12 * np.pi))
    shares = {"in": ease, "hover": [0.3] * 12, "out": 0.3 - ease}
    report = check(save_hover(tmp_path, sound | {role: dimmed(sound[role], shares[role]) for role in shares}))
    assert not report.problems
