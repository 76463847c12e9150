"""`fix` between clips: matched shots, blends, and the limits on both."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, load_project
from aval_continuity.mending.limits import blotches, new_edges, new_hues
from aval_continuity.remedies import Unpremultiply
from benchmarks.accuracy.projects import write_project
from tests import drawings
from tests.characters import ring_clips, save_ring, stride
from tests.drawings import cycle, disc, save_loop, save_pair, scaled, scenery
from tests.mending import error, frames_of, mended
from tests.support import CORPUS, body, contents, document, edge, needs_corpus, save
from training.art.scenes import Scene

ROLES = "idle", "in", "hover", "out"


def hover(ground=None):
    """A ball circles before scenery, and grows for the hover."""
    ground = scaled(scenery(3), 0.6) + np.uint8([30, 30, 30, 0]) if ground is None else ground
    ease = (1 - np.cos(np.arange(12) / 12 * np.pi)) / 2

    def frame(number, level):
        angle = 2 * np.pi * number / 12
        return disc(
            ground.copy(), 48 + 6 * np.cos(angle), 48 + 6 * np.sin(angle), 10 + 8 * level, (190, 90, 40, 255)
        )

    levels = {"idle": [0] * 12, "in": ease, "hover": [1] * 12, "out": 1 - ease}
    return {role: [frame(*each) for each in enumerate(own)] for role, own in levels.items()}


def save_hover(folder, clips):
    doc, start = document(ROLES, 12, clips["idle"][0].shape[1::-1]), 0
    for at, role in enumerate(ROLES):
        doc["units"][at] = body(f"{role}.body", start, len(clips[role]), playback=("loop", "finite")[at % 2])
        start += len(clips[role])
    doc["sources"][0]["frameCount"] = start
    doc["edges"] = [
        edge(*ends.split()) for ends in ("idle in", "in hover", "in out", "hover out", "out in", "out idle")
    ]
    return save(folder, doc, [frame for role in ROLES for frame in clips[role]])


def spoilt(frames, zoom=1.0, x=0.0, gains=(1, 1, 1), gamma=1.0, amounts=None):
    def one(frame, amount):
        matrix = cv2.getRotationMatrix2D((47.5, 47.5), 0, zoom**amount) + np.outer([x * amount, 0], [0, 0, 1])
        moved = cv2.warpAffine(frame, matrix, (96, 96), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT) / 255
        moved[..., :3] = moved[..., :3] ** (gamma**amount) * np.power(gains, amount)
        return np.rint(255 * moved).clip(0, 255).astype(np.uint8)

    return list(map(one, frames, [1] * len(frames) if amounts is None else amounts))


DRIFT, HURRY = np.linspace(0, 1, 12), np.linspace(-8, 3, 12).clip(0) / 3
SPOILT = {
    "every clip": {
        "in": {"gains": (1.15, 1, 0.9), "amounts": DRIFT},
        "hover": {"zoom": 1.04, "gains": (0.9, 0.9, 0.9)},
        "out": {"x": 2.5, "gamma": 1.2},
    },
    "the odd one out": {"idle": {"gains": (0.8, 0.85, 0.8)}},
    "a creeping loop": {"hover": {"zoom": 1.06, "amounts": DRIFT}},
    "creeps of two kinds": {role: {"zoom": 1.03, "gains": (0.92,) * 3, "amounts": DRIFT} for role in ROLES},
    "burnt highlights": {"hover": {"gains": (1.45, 1.45, 1.45)}},
    "a hurried end": {"out": {"gains": (0.75, 0.75, 0.75), "amounts": HURRY}},
}


@pytest.mark.parametrize("name", SPOILT)
def test_shots_are_matched_and_sound_clips_are_left(tmp_path, name):
    sound = hover()
    clips = sound | {role: spoilt(sound[role], **how) for role, how in SPOILT[name].items()}
    save_hover(tmp_path / "in", clips)
    fixes = mended(tmp_path)
    assert {unit.unit for unit in fixes.units} == {f"{role}.body" for role in SPOILT[name]}
    for role in SPOILT[name]:
        assert error(frames_of(tmp_path / "out", f"{role}.body"), sound[role]) < 0.5 * error(
            clips[role], sound[role]
        )


def test_a_bust_that_is_moved_still_reaches_the_edge_of_its_canvas(tmp_path):
    shoulders = disc(np.zeros((96, 96, 4), np.uint8), 48, 92, 30, (60, 90, 190, 255))
    sound = hover(shoulders)
    save_hover(tmp_path / "in", sound | {"hover": [np.vstack([f[:3], f[:-3]]) for f in sound["hover"]]})
    assert [unit.unit for unit in mended(tmp_path).units] == ["hover.body"]
    assert error(frames_of(tmp_path / "out", "hover.body"), sound["hover"]) < 1


@pytest.mark.parametrize("times", [1, 4], ids=["small", "reduced for judging"])
def test_a_clip_with_premultiplied_alpha_is_named_and_divided_out(tmp_path, times):
    def frame(pixels):
        alpha = cv2.GaussianBlur(cv2.resize(pixels[..., 3], None, fx=times, fy=times), (0, 0), 1.2)
        return np.dstack([np.full((*alpha.shape, 3), (240, 200, 90), np.uint8), alpha])

    sound = {role: list(map(frame, own)) for role, own in hover(drawings.blank()).items()}
    dark = [
        np.dstack([np.rint(f[..., :3] * (f[..., 3:] / 255)), f[..., 3]]).astype(np.uint8) for f in sound["in"]
    ]
    save_hover(tmp_path / "in", sound | {"in": dark})
    assert [change.remedy for change in mended(tmp_path).changes] == [
        Unpremultiply(unit="in.body", range=(0, 12))
    ]
    assert error(frames_of(tmp_path / "out", "in.body"), sound["in"]) < 0.3


def test_one_drift_through_a_whole_take_is_undone_in_every_clip(tmp_path):
    sound = hover()
    along = dict(zip(ROLES, np.linspace(0, 1, 48).reshape(4, 12), strict=True))
    clips = {role: spoilt(sound[role], 1.1, gains=(0.75, 0.8, 0.7), amounts=along[role]) for role in ROLES}
    save_hover(tmp_path / "in", clips)
    mended(tmp_path)
    for role in ROLES:
        after = frames_of(tmp_path / "out", f"{role}.body")
        assert error(after, sound[role]) < 0.35 * error(clips[role], sound[role])


def test_two_clips_that_are_darker_on_a_white_page_are_both_made_white(tmp_path):
    sound = hover(np.full((96, 96, 4), 255, np.uint8))
    gains = {"in": (0.92, 0.91, 0.94), "hover": (0.86, 0.87, 0.9)}
    save_hover(tmp_path / "in", sound | {role: spoilt(sound[role], gains=gains[role]) for role in gains})
    assert {unit.unit for unit in mended(tmp_path).units} == {"in.body", "hover.body"}
    assert max(error(frames_of(tmp_path / "out", f"{role}.body"), sound[role]) for role in gains) < 3


def test_a_drift_that_quick_motion_hides_is_read_from_the_frames_that_clips_share(tmp_path):
    walk = [drawings.over(frame, (90, 160, 200)) for frame in stride(length=8)]
    clips = {"in": spoilt(walk, zoom=1.03, gains=(0.88,) * 3), "out": spoilt(walk, x=-1.5, gains=(1.1,) * 3)}
    save_hover(tmp_path / "in", dict.fromkeys(ROLES, walk) | clips)
    assert {unit.unit for unit in mended(tmp_path).units} == {"in.body", "out.body"}
    for role, frames in clips.items():
        assert error(frames_of(tmp_path / "out", f"{role}.body"), walk) < 0.15 * error(frames, walk)


def test_a_clip_that_is_brighter_on_a_white_page_gets_its_colours_back_and_keeps_the_page(tmp_path):
    sound = hover(np.full((96, 96, 4), 255, np.uint8))
    save_hover(tmp_path / "in", sound | {"hover": spoilt(sound["hover"], gains=(1.22, 1.3, 1.15))})
    mended(tmp_path)
    after = frames_of(tmp_path / "out", "hover.body")
    assert after[:, :8].min() >= 254 and np.abs(after[:, 48, 48, :3] - np.array([190, 90, 40])).max() <= 3


def test_a_sharp_bob_at_every_join_is_not_taken_for_a_drift(tmp_path):
    """All the joins make the same step, so they are one piece of evidence and not eight."""
    heights = [0, 0, 1, 1, 3, 3, 4, 4]
    loop = [drawings.over(np.roll(f, n, axis=0)) for f, n in zip(stride(length=8), heights, strict=True)]
    save_hover(tmp_path / "in", dict.fromkeys(ROLES, loop) | {"out": spoilt(loop, gains=(0.85,) * 3)})
    changes = fix(tmp_path / "in", tmp_path / "out").changes
    assert [(change.code, change.unit) for change in changes] == [("colour", "out.body")]


def test_loops_in_a_row_are_matched_to_the_first_and_not_to_the_middle(tmp_path):
    loop, names = hover()["idle"], "abcde"
    units = {name: spoilt(loop, gains=(1 - 0.08 * at,) * 3) for at, name in enumerate(names)}
    joins = [way for pair in pairwise(names) for way in (pair, pair[::-1])]
    write_project(tmp_path / "in/motion.json", Scene("hover", units, frozenset(names), tuple(joins)), None)
    assert {unit.unit for unit in mended(tmp_path).units} == set("bcde")
    assert error(frames_of(tmp_path / "out", "e"), loop) < 2


def test_a_clip_with_only_one_join_is_matched(tmp_path):
    loop = hover()["idle"]
    units = {"idle": loop, "end": spoilt(loop, gains=(0.85,) * 3)}
    write_project(
        tmp_path / "in/motion.json", Scene("hover", units, frozenset(["idle"]), (("idle", "end"),)), None
    )
    assert [unit.unit for unit in mended(tmp_path).units] == ["end"]


@pytest.mark.parametrize(("role", "frame"), [("in", -1), ("out", 0)])
def test_a_black_frame_beside_a_dark_loop_is_rebuilt_once_that_is_regraded(tmp_path, role, frame):
    sound = hover()
    clips = sound | {"hover": spoilt(sound["hover"], gains=(0.85,) * 3), role: list(sound[role])}
    clips[role][frame] = scaled(clips[role][frame], 0)
    save_hover(tmp_path / "in", clips)
    assert {(c.code, c.unit) for c in mended(tmp_path).changes} == {
        ("colour", "hover.body"),
        ("glitch", f"{role}.body"),
    }
    rebuilt = frames_of(tmp_path / "out", f"{role}.body")[frame]
    assert rebuilt.mean() == pytest.approx(sound[role][frame].mean(), abs=1)


@pytest.mark.parametrize("fault", ["cut short", "another scene", "a negative"])
def test_a_fault_that_no_retouch_mends_does_not_hold_up_one_that_it_does(tmp_path, fault):
    sound = hover()
    other = {
        "cut short": {"in": sound["in"][:7]},
        "another scene": {"hover": hover(scenery(8))["hover"]},
        "a negative": {"hover": [frame ^ np.uint8([255, 255, 255, 0]) for frame in sound["hover"]]},
    }[fault]
    save_hover(tmp_path / "in", sound | other | {"out": spoilt(sound["out"], gains=(0.85,) * 3)})
    assert ("colour", "out.body") in [
        (c.code, c.unit) for c in fix(tmp_path / "in", tmp_path / "out").changes
    ]
    assert error(frames_of(tmp_path / "out", "out.body"), sound["out"]) < 2


def test_a_subject_that_is_both_moved_and_darker_leaves_its_backdrop_as_it_is(tmp_path):
    walk, sky = stride(length=12), (90, 160, 200)
    clips = dict.fromkeys(ROLES, walk) | {"hover": spoilt(walk, x=4, gains=(0.8,) * 3)}
    save_hover(tmp_path / "in", {role: [drawings.over(f, sky) for f in own] for role, own in clips.items()})
    fix(tmp_path / "in", tmp_path / "out")
    before, after = (frames_of(tmp_path / name, "hover.body") for name in ("in", "out"))
    sound = frames_of(tmp_path / "in", "idle.body")
    assert error(after[:, :4], before[:, :4]) < 1 and error(after, sound) < 0.3 * error(before, sound)


def test_a_facing_that_is_both_moved_and_darker_gets_both_remedies(tmp_path):
    clips = ring_clips()
    sound, clips[3] = clips[3], spoilt(clips[3], x=8, gains=(0.6,) * 3)
    save_ring(tmp_path / "in", clips)
    assert {change.code for change in fix(tmp_path / "in", tmp_path / "out").changes} == {"offset", "colour"}
    assert error(frames_of(tmp_path / "out", "walk_se.body"), sound) < 0.5 * error(clips[3], sound)


def test_highlights_may_burn_out_where_the_other_clips_have(tmp_path):
    sound = {role: spoilt(frames, gains=(1, 1, 2.2)) for role, frames in hover().items()}
    noise = np.random.default_rng(0).normal(0, 5, (12, 96, 96, 4)) * [1, 1, 1, 0]
    dark = np.rint(spoilt(sound["hover"], gains=(0.85,) * 3) + noise).clip(0, 255).astype(np.uint8)
    save_hover(tmp_path / "in", sound | {"hover": list(dark)})
    assert ("colour", "hover.body") in [
        (c.code, c.unit) for c in fix(tmp_path / "in", tmp_path / "out").changes
    ]


def test_a_light_that_comes_on_for_the_hover_is_only_offered(tmp_path):
    clips, lit = hover(), {"in": np.arange(12) >= 6, "hover": [1] * 12, "out": np.arange(12) < 6}
    save_hover(
        tmp_path / "in", clips | {r: spoilt(clips[r], gains=(1.3,) * 3, amounts=a) for r, a in lit.items()}
    )
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert fixes.offers and contents(tmp_path / "out") == contents(tmp_path / "in")


def test_a_quick_start_is_not_taken_for_a_gap(tmp_path):
    clips, eased = hover(), 1 - (1 - np.arange(1, 13) / 13) ** 2
    levels = {"in": eased, "hover": [1] * 12, "out": 1 - eased}
    clips |= {role: spoilt(clips[role], zoom=1.12, amounts=own) for role, own in levels.items()}
    save_hover(tmp_path / "in", clips | {"hover": spoilt(clips["hover"], gains=(0.85,) * 3)})
    assert [(c.code, c.unit) for c in fix(tmp_path / "in", tmp_path / "out").changes] == [
        ("colour", "hover.body")
    ]


def test_a_blend_closes_a_join_within_the_clip_that_plays_once(tmp_path):
    clips = hover()
    save_hover(tmp_path / "in", clips | {"out": clips["out"][:7]})
    assert not fix(tmp_path / "in", tmp_path / "plain").changes
    (unit,) = mended(tmp_path, blend=20).units
    assert (unit.unit, unit.invented) == ("out.body", (1, 2, 3, 4, 5, 6))


def test_a_blend_fades_a_pulse_and_leaves_the_picture(tmp_path):
    grain = np.random.default_rng(0).normal(0, 5, (13, 96, 96, 1)) * [1, 1, 1, 0]
    still = scaled(scenery(3), 0.6) + np.uint8([30, 30, 30, 0])
    frames = [np.rint(still + grain[0] + (grain[1] - grain[0]) * n / 23).astype(np.uint8) for n in range(24)]
    save_loop(tmp_path / "in", frames)
    assert [problem.finding.code for problem in fix(tmp_path / "in", tmp_path / "plain").report.problems] == [
        "pulse"
    ]
    (unit,) = mended(tmp_path, blend=8).units
    assert (unit.repainted, unit.invented) == (tuple(range(16, 24)), ())
    assert error(frames_of(tmp_path / "out"), [still] * 24) < 5


def test_only_a_blend_closes_a_loop_that_never_comes_round(tmp_path):
    frames = cycle(drawings.spinner, 64, 56)
    save_loop(tmp_path / "in", frames)
    assert not fix(tmp_path / "in", tmp_path / "plain").changes
    (change,) = mended(tmp_path, blend=12).changes
    is_cut = "later" in change.done
    assert change.invented and np.array_equal(frames_of(tmp_path / "out")[20:30], frames[20:30]) != is_cut


def test_a_blend_never_joins_two_states_of_a_ring(tmp_path):
    clips = ring_clips()
    save_ring(tmp_path / "in", [*clips[:6], clips[6] // np.uint8([1, 1, 1, 2]), clips[7]])
    fixes = fix(tmp_path / "in", tmp_path / "out", blend=3)
    assert fixes.report.problems and not fixes.changes


def test_a_grade_is_the_same_for_one_colour_wherever_it_is(tmp_path):
    def loop(gain):
        return [drawings.over(scaled(f, gain), (90, 160, 200)) for f in stride()]

    save_pair(tmp_path / "in", loop(1), loop(0.5))
    fix(tmp_path / "in", tmp_path / "out", accept=["all"])
    before, after = (frames_of(tmp_path / name, "b.body").reshape(-1, 4) for name in ("in", "out"))
    frame = slice(96 * 96)
    assert len(np.unique(np.hstack([before, after])[frame], axis=0)) == len(np.unique(before[frame], axis=0))
    assert error(after[:1], before[:1]) < 3  # the backdrop


def test_no_grade_clips_a_picture_to_match_one_that_is_burnt_out(tmp_path):
    sound = cycle(drawings.scrolling, 24)
    save_pair(tmp_path / "in", [scaled(frame, 2) for frame in sound], sound)
    fix(tmp_path / "in", tmp_path / "out", accept=["all"])
    assert np.array_equal(frames_of(tmp_path / "out", "b.body"), sound)


def test_the_limits_see_a_blotch_an_edge_and_a_hue_but_not_a_picture_between_its_sides():
    sky = np.linspace([0.1, 0.3, 0.6, 1], [0.2, 0.5, 0.9, 1], 96, dtype=np.float32)[:, None].repeat(
        96, axis=1
    )
    sides = [sky, sky * np.float32([0.7, 0.7, 0.7, 1])]
    between = (sides[0] + sides[1]) / 2
    assert [measure(between, sides) for measure in (blotches, new_edges, new_hues)] == [0, 0, 0]
    blotched, torn = between.copy(), np.where(np.arange(96)[:, None] < 48, *sides)
    blotched[60:70, 30:60, :3] = 0
    violet = between[..., [1, 0, 2, 3]]
    assert (
        blotches(blotched, sides) > 0.02 and new_edges(torn, sides) > 0.005 and new_hues(violet, sides) > 0.5
    )


@needs_corpus
@pytest.mark.parametrize(
    ("name", "blend", "unit", "left"),
    [("rabbit-dark", None, "hover-out", {"pulse"}), ("orb-short", 8, "hover-out", set())],
)
def test_real_hovers_are_mended_in_the_one_clip(tmp_path, name, blend, unit, left):
    fixes = fix(CORPUS.parent / "hover" / name, tmp_path, blend=blend)
    assert [each.media for each in fixes.units] == [f"fixed/{unit}.mp4"]
    assert {problem.finding.code for problem in fixes.report.problems} == left
    assert load_project(tmp_path).units[unit].source == f"fixed.{unit}"


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (40, 1), (2, 3)])
def test_a_canvas_may_be_one_pixel_wide_or_high(tmp_path, size):
    frames = [np.full((*size[::-1], 4), (*[90 + 6 * n] * 3, 255), np.uint8) for n in range(16)]
    path = save(tmp_path / "in", document(["a"], 16, size), frames)
    assert len(fix(path, tmp_path / "out", jobs=1).report.problems) <= len(check(path).problems) == 1


LOOKS = {
    "greyed out": lambda frames: spoilt(frames, gains=(0.5, 0.5, 0.5)),
    "green for red": lambda frames: [frame[..., [1, 0, 2, 3]] for frame in frames],
}


@pytest.mark.parametrize("look", LOOKS)
def test_a_state_whose_look_is_its_whole_point_is_not_matched_unasked(tmp_path, look):
    idle = hover(drawings.blank())["idle"]
    save_pair(tmp_path / "in", idle, LOOKS[look](idle))
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert not fixes.changes
    assert [offer.doubt for offer in fixes.offers] == ["two states may be meant to differ so much"]
