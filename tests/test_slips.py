"""Slips from an editor's timeline: spare frames, fades, handles, and clips that are stretched or turned."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix, load_project, remedies
from tests.drawings import blank, cycle, disc, pendulum, save_loop, spinner
from tests.mending import error, frames_of, mended
from tests.support import document, save
from tests.test_exports import studio
from tests.test_fix_joins import hover, save_hover, spoilt

BLACK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)


def findings(folder, clips):
    found = (f for seam in check(save_hover(folder, clips)).seams for f in seam.findings)
    return {finding for finding in found if finding.code != "jump"}


def faded(frames, matte, shares):
    shares = np.pad(shares, (0, len(frames) - len(shares)), constant_values=1)
    return [(f * s + np.multiply(matte, 1 - s)).astype(np.uint8) for f, s in zip(frames, shares, strict=True)]


@pytest.mark.parametrize(
    ("role", "start", "end"), [("out", 0, 3), ("in", 0, 9), ("in", 1, 0), ("idle", 3, 0)]
)
def test_black_frames_beyond_a_clips_ends_are_cut_off(tmp_path, role, start, end):
    sound = hover(studio())
    black = np.full_like(sound[role][0], BLACK)
    save_hover(tmp_path / "in", sound | {role: [black] * start + list(sound[role]) + [black] * end})
    (change,) = mended(tmp_path).changes
    assert change.remedy == remedies.Trim(unit=f"{role}.body", start=start, end=-end)


def test_a_still_picture_that_blinks_is_left_so(tmp_path):
    save_loop(tmp_path / "in", [disc(blank(), 48, 48, 20)] * 12 + [blank()] * 4)
    assert not fix(tmp_path / "in", tmp_path / "out").changes


def test_black_frames_in_place_of_a_loops_last_are_not_cut_off(tmp_path):
    sound = hover(studio())
    (finding,) = findings(tmp_path, sound | {"idle": faded(sound["idle"][::-1], BLACK, [0, 0])[::-1]})
    assert finding.remedy == remedies.ReplaceFrames(unit="idle.body", first=10, frames=2)


@pytest.mark.parametrize(
    ("role", "matte", "way", "words"),
    [
        ("idle", BLACK, 1, "idle.body cuts to black as it starts, and fades in over 5 frames"),
        ("out", WHITE, -1, "In its last 5 frames out.body fades to white"),
    ],
)
def test_a_fade_that_was_left_on_a_clip_is_named_and_not_changed_unasked(tmp_path, role, matte, way, words):
    sound = hover(studio())
    clips = sound | {role: faded(sound[role][::way], matte, np.arange(5) / 5)[::way]}
    (finding,) = findings(tmp_path / "in", clips)
    assert words in finding.message
    assert (finding.remedy.first, finding.remedy.frames) == (0 if way == 1 else 7, 5)
    assert not fix(tmp_path / "in", tmp_path / "out").changes


def test_an_intro_that_ends_in_nothing_runs_backwards(tmp_path):
    idle = hover(studio())["idle"]
    intro = faded(idle * 2, BLACK, np.arange(10) / 10)
    doc = document(["a"], 12, (96, 96), spare=24)
    doc["units"].append({"id": "intro", "kind": "one-shot", "source": "art", "range": [12, 36]})
    doc["states"][0]["initialUnit"] = "intro"
    (problem,) = check(save(tmp_path, doc, idle + intro[::-1])).problems
    assert problem.finding.remedy == remedies.ReverseFrames(unit="intro")


def test_a_fade_over_nearly_all_of_a_clip_is_blamed_on_that_clip(tmp_path):
    sound = hover(studio())
    (finding,) = findings(tmp_path, sound | {"hover": faded(sound["hover"], BLACK, np.arange(10) / 10)})
    assert (finding.code, finding.unit) == ("mismatch", "hover.body")
    assert "without the fade" in finding.fix


def test_handles_are_cut_off_the_clip_that_has_them(tmp_path):
    sound = hover(studio())
    save_hover(tmp_path / "in", sound | {"in": [*sound["idle"][-4:], *sound["in"], *sound["hover"][:4]]})
    assert {change.unit for change in mended(tmp_path).changes} == {"in.body"}
    assert error(frames_of(tmp_path / "out", "in.body"), sound["in"]) == 0


@pytest.mark.parametrize(("wobble", "growth"), [(0.1, 0.2), (0.3, 0.12)])
def test_a_loop_that_squashes_as_it_moves_and_creeps_in_size_is_scaled_evenly(tmp_path, wobble, growth):
    def jelly(time):
        sides = 416 * np.exp(growth * time + wobble * np.sin(2 * np.pi * time) * np.array([1, -1]))
        shape = (768, 768), np.rint(sides).astype(int).tolist(), 0, 0, 360
        return cv2.ellipse(blank(), *shape, (220, 90, 30, 255), -1, cv2.LINE_AA, 4)

    (problem,) = check(save_loop(tmp_path, cycle(jelly, 16))).problems
    assert (problem.finding.code, problem.finding.remedy.aspect) == ("scale", 1)


def test_two_ways_in_each_others_places_change_places_and_no_frame_is_redrawn(tmp_path):
    sound = hover(studio())
    save_hover(tmp_path / "in", sound | {"in": sound["out"], "out": sound["in"]})
    unasked = fix(tmp_path / "in", tmp_path / "unasked")
    assert not unasked.changes
    assert [offer.doubt for offer in unasked.offers] == [
        "it may be hover.body and idle.body that are in each other's places"
    ]
    assert {change.unit for change in mended(tmp_path, accept=["all"]).changes} == {"in.body", "out.body"}
    assert all(error(frames_of(tmp_path / "out", f"{role}.body"), sound[role]) == 0 for role in sound)
    assert load_project(tmp_path / "out").sources == load_project(tmp_path / "in").sources


def test_a_second_mistake_does_not_turn_exchanged_ways_into_loops_to_be_scaled(tmp_path):
    sound = hover(studio())
    darker = spoilt(sound["hover"], gains=(0.93,) * 3)
    (finding,) = findings(tmp_path, sound | {"in": sound["out"], "out": sound["in"], "hover": darker})
    assert isinstance(finding.remedy, remedies.SwapUnits)


@pytest.mark.parametrize("darker", ["hover", "out"])
def test_a_second_mistake_does_not_hide_a_clip_that_runs_backwards(tmp_path, darker):
    clips = hover(studio())
    clips |= {darker: spoilt(clips[darker], gains=(0.93,) * 3)}
    found = findings(tmp_path, clips | {"out": clips["out"][::-1]})
    assert {(f.code, f.unit) for f in found} == {("reversal", "out.body"), ("colour", f"{darker}.body")}


def test_two_ways_that_both_run_backwards_are_turned_round(tmp_path):
    sound = hover(studio())
    found = findings(tmp_path, sound | {role: sound[role][::-1] for role in ("in", "out")})
    assert {f.remedy for f in found} == {
        remedies.ReverseFrames(unit=f"{role}.body") for role in ("in", "out")
    }


@pytest.mark.parametrize(
    ("role", "size", "words"), [("in", (96, 100), "% taller"), ("hover", (102, 96), "% wider")]
)
def test_a_clip_that_is_stretched_one_way_is_named_so_and_scaled_back(tmp_path, role, size, words):
    sound, (left, top) = hover(), np.subtract(size, 96) // 2
    stretched = [
        cv2.resize(f, size, interpolation=cv2.INTER_CUBIC)[top:, left:][:96, :96] for f in sound[role]
    ]
    (finding,) = findings(tmp_path / "in", sound | {role: stretched})
    assert f"{words} than" in finding.message
    assert " and " not in finding.message
    assert finding.remedy.movement(1)[0] == pytest.approx(np.divide(96, size), abs=0.005)
    mended(tmp_path)
    assert error(frames_of(tmp_path / "out", f"{role}.body"), sound[role]) < error(stretched, sound[role]) / 3


def test_a_mirrored_clip_is_called_that(tmp_path):
    sound = hover()
    (finding,) = findings(tmp_path, sound | {"hover": [frame[:, ::-1] for frame in sound["hover"]]})
    assert finding.message == "hover.body meets none of the units that it is joined to: it is mirrored."


@pytest.mark.parametrize(("axis", "words"), [(1, "top and bottom"), (2, "right and left")])
def test_a_clip_with_black_bars_is_said_to_have_them(tmp_path, axis, words):
    sound = hover()
    boxed = np.array(sound["in"])
    boxed.swapaxes(0, axis)[np.r_[:20, -20:0]] = BLACK
    (finding,) = findings(tmp_path, sound | {"in": list(boxed)})
    assert finding.message.startswith(f"in.body has bars of about 20 pixels along its {words} edges")


@pytest.mark.parametrize(("pace", "period"), [(4 / 5, 5), (5 / 6, 6), (1 / 2, None), (1, None)])
def test_frames_that_repeat_at_even_intervals_get_a_note(tmp_path, pace, period):
    frames = cycle(spinner, 20)
    notes = check(save_loop(tmp_path, [frames[int(n * pace + 1e-6)] for n in range(round(20 / pace))])).notes
    assert [f"one frame in {period} is" in note for note in notes if "judder" in note] == [True] * bool(
        period
    )


def test_two_like_frames_where_a_swing_turns_back_are_no_judder(tmp_path):
    notes = check(save_loop(tmp_path, [pendulum(n / 10) for n in range(30)])).notes
    assert not [note for note in notes if "judder" in note]


@pytest.mark.parametrize("each", [2, 3])
def test_a_loop_on_twos_that_ends_on_its_first_picture_loses_all_of_that(tmp_path, each):
    rng = np.random.default_rng(0)
    pictures = [
        frame + rng.integers(2, size=frame.shape, dtype=np.uint8) * np.uint8([1, 1, 1, 0])
        for frame in (*hover(studio())["idle"], hover(studio())["idle"][0])
    ]
    save_loop(tmp_path / "in", [picture for picture in pictures for _ in range(each)])
    fixes = mended(tmp_path)
    assert [change.remedy for change in fixes.changes] == [remedies.Trim(unit="a.body", start=0, end=-each)]
    assert fixes.report == check(tmp_path / "out")


@pytest.mark.parametrize("darker", ["hover", "out"])
def test_a_second_mistake_does_not_hide_a_loop_that_starts_elsewhere(tmp_path, darker):
    clips = hover(studio())
    clips |= {darker: spoilt(clips[darker], gains=(0.85,) * 3)}
    found = findings(tmp_path, clips | {"hover": clips["hover"][4:] + clips["hover"][:4]})
    assert [(f.remedy.unit, f.remedy.frames) for f in found if f.code == "phase"] == [("hover.body", -4)]
    assert {(f.code, f.unit) for f in found} <= {("phase", "hover.body"), ("colour", f"{darker}.body")}
