"""`fix` between clips: matched shots, blends, and the limits on both."""

import cv2
import numpy as np
import pytest

from aval_continuity import fix, load_project
from aval_continuity.mending.limits import blotches, new_edges, new_hues
from tests import drawings
from tests.characters import ring_clips, save_ring, stride
from tests.drawings import cycle, disc, save_loop, save_pair, scaled, scenery
from tests.mending import error, frames_of, mended
from tests.support import CORPUS, body, contents, document, edge, needs_corpus, save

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


def test_two_clips_that_are_darker_on_a_white_page_are_both_made_white(tmp_path):
    sound = hover(np.full((96, 96, 4), 255, np.uint8))
    gains = {"in": (0.92, 0.91, 0.94), "hover": (0.86, 0.87, 0.9)}
    save_hover(tmp_path / "in", sound | {role: spoilt(sound[role], gains=gains[role]) for role in gains})
    assert {unit.unit for unit in mended(tmp_path).units} == {"in.body", "hover.body"}
    assert max(error(frames_of(tmp_path / "out", f"{role}.body"), sound[role]) for role in gains) < 3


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
