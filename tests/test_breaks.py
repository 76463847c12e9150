"""Breaks anywhere in a unit, the cause that each is given, and sound art that looks like one."""

import json

import cv2
import numpy as np
import pytest

from aval_continuity import check, remedies
from aval_continuity.features.steps.run import LONGEST
from aval_continuity.verdict import judge_units
from tests import drawings
from tests.characters import ring_clips, save_ring, stride
from tests.drawings import blank, button, cycle, found, over, replaced, save_loop, save_pair, scaled
from tests.support import CORPUS, document, needs_corpus, save, use_video, write_video
from training.art.library import sheet_rows

GLITCH = [("glitch", "a.body")]


def patched(frame):
    return cv2.rectangle(frame.copy(), (30, 30), (60, 60), (255, 0, 255, 255), -1)


@pytest.mark.parametrize(
    "damage",
    [
        np.zeros_like,
        patched,
        lambda f: scaled(f, 0.6),
        lambda f: np.roll(f, 9, 1),
        lambda f: cv2.GaussianBlur(f, (0, 0), 3),
    ],
    ids=["blank", "patch", "dark", "moved", "blurred"],
)
@pytest.mark.parametrize(("frame", "seam"), [(0, "a.body:loop"), (7, "a.body:inside@7"), (15, "a.body:loop")])
def test_one_bad_frame_is_a_glitch_wherever_it_is(tmp_path, damage, frame, seam):
    report = check(save_loop(tmp_path, replaced(stride(length=16), [frame], damage)))
    (problem,) = report.problems
    assert (problem.seams, problem.finding.code) == ((seam,), "glitch")
    assert problem.finding.remedy == remedies.ReplaceFrames(unit="a.body", first=frame, frames=1)
    assert f"frames/f{frame:04d}.png" in problem.finding.fix


def test_every_frame_of_a_long_unit_is_examined(tmp_path):
    frames = stride() * 20
    bad = [LONGEST - 1, 2 * LONGEST + 32, 229]
    assert found(save_loop(tmp_path, replaced(frames, bad, np.zeros_like))) == {
        f"a.body:inside@{n}": GLITCH for n in bad
    }


def test_bad_frames_do_not_excuse_each_other(tmp_path):
    bad = range(2, 24, 4)
    report = check(save_loop(tmp_path, replaced(cycle(drawings.spinner, 24), bad, np.zeros_like)))
    (problem,) = report.problems
    assert {finding.remedy for finding in problem.findings} == {
        remedies.ReplaceFrames(unit="a.body", first=frame, frames=1) for frame in bad
    }


def test_a_flicker_of_several_frames_is_one_glitch(tmp_path):
    frames = stride(length=16) * 2
    frames[:4] = [scaled(frame, gain) for frame, gain in zip(frames, (1.15, 0.75, 1.3, 0.85), strict=False)]
    assert found(save_loop(tmp_path, frames)) == {"a.body:loop": GLITCH}


def test_a_long_stretch_that_does_not_belong_is_no_skip(tmp_path):
    frames = replaced(stride(length=16) * 2, range(10, 19), patched)
    assert found(save_loop(tmp_path, frames)) == {"a.body:inside@10": GLITCH}


def test_frames_in_each_others_places(tmp_path):
    frames = stride(length=16)
    frames[4], frames[7] = frames[7], frames[4]
    (problem,) = check(save_loop(tmp_path, frames)).problems
    assert problem.finding.remedy == remedies.SwapFrames(unit="a.body", first=4, second=7)


def test_a_loop_that_ends_on_another_film(tmp_path):
    frames = cycle(drawings.scrolling, 32)
    frames[-3:] = [drawings.scrolling(number / 32, seed=2) for number in range(3)]
    assert found(save_loop(tmp_path, frames)) == {"a.body:loop": GLITCH}


def test_a_unit_with_no_picture(tmp_path):
    assert found(save_loop(tmp_path, [blank()] * 8)) == {"a.body:loop": GLITCH}


@pytest.mark.parametrize(
    "frames",
    [cycle(drawings.bounce, 32, 16), cycle(drawings.pendulum, 32, 24), cycle(drawings.scrolling, 32, 26)],
    ids=["half a bounce", "a swing cut at its top", "a scroll cut short"],
)
def test_motion_cut_short_is_not_called_a_creep_or_a_glitch(tmp_path, frames):
    ((seam, [(code, _)]),) = found(save_loop(tmp_path, frames)).items()
    assert seam == "a.body:loop" and code in ("skip", "mismatch")


def test_a_creep_has_a_signed_remedy_that_holds_frame_0(tmp_path):
    frames = [np.roll(frame, number // 3, 1) for number, frame in enumerate(stride(length=12) * 2)]
    (problem,) = check(save_loop(tmp_path, frames)).problems
    remedy = problem.finding.remedy
    assert (problem.finding.code, remedy.share(0), remedy.share(23)) == ("offset", 0, 1)
    assert (remedy.x, remedy.y) == pytest.approx((-7.5, 0), abs=1)


def dissolve(shares):
    return [button(share) for share in shares]


def test_a_bridge_that_was_exported_backwards(tmp_path):
    path = save_pair(tmp_path, [button(0)] * 4, [button(1)] * 4, dissolve(np.linspace(0.9, 0.1, 9)))
    (problem,) = check(path).problems
    assert (problem.finding.code, problem.finding.remedy) == (
        "reversal",
        remedies.ReverseFrames(unit="between"),
    )


def test_a_state_that_has_lost_its_colour_is_not_told_to_regrade(tmp_path):
    grey = [np.dstack([frame[..., 1]] * 3 + [frame[..., 3]]) for frame in stride()]
    (problem,) = check(save_pair(tmp_path, stride(), grey)).problems
    assert "saturation" in problem.finding.message and "again in colour" in problem.finding.fix


def test_a_bridge_that_repeats_both_its_neighbours_has_one_fix_for_both_ends(tmp_path):
    report = check(save_pair(tmp_path, [button(0)], [button(1)], dissolve(np.linspace(0, 1, 8))))
    assert {finding.fix for seam in report.seams for finding in seam.causes} == {
        "In motion.json, set the range of between to [3, 9]."
    }


@pytest.mark.parametrize(
    "damage", [lambda clip: clip // np.uint8([1, 1, 1, 2]), np.zeros_like], ids=["half transparent", "empty"]
)
def test_a_facing_that_fits_no_cause_is_still_blamed(tmp_path, damage):
    clips = ring_clips()
    clips[6] = damage(clips[6])
    assert {unit for causes in found(save_ring(tmp_path, clips)).values() for _, unit in causes} == {
        "walk_w.body"
    }


def test_a_facing_that_is_mirrored(tmp_path):
    clips = ring_clips()
    clips[6] = clips[6][:, :, ::-1]
    assert {cause for causes in found(save_ring(tmp_path, clips)).values() for cause in causes} == {
        ("mismatch", "walk_w.body")
    }


FADED = [
    scaled(frame, min(1, (n + 0.5) / 7, (47.5 - n) / 6))
    for n, frame in enumerate(cycle(drawings.scrolling, 96, 48))
]


@pytest.mark.parametrize(
    "frames",
    [FADED, cycle(drawings.ripple, 32), cycle(drawings.bounce, 32)],
    ids=["fade", "ripple", "bounce"],
)
def test_what_is_meant_passes(tmp_path, frames):
    assert found(save_loop(tmp_path, frames)) == {}


def test_a_short_loop_that_eases_into_its_turn_and_goes_back_passes(tmp_path):
    there = [drawings.disc(blank(), 40 + x, 48, 20) for x in (0, 0.3, 1.3, 3.5)]
    assert found(save_loop(tmp_path, there + there[-2:0:-1])) == {}


@pytest.mark.parametrize("shares", [[0.25, 0.5, 0.75], [0.33, 0.58, 0.76, 0.88, 0.95]], ids=["even", "eased"])
def test_a_quick_dissolve_between_states_passes(tmp_path, shares):
    assert found(save_pair(tmp_path, [button(0)] * 4, [button(1)] * 4, dissolve(shares))) == {}


def test_noise_in_held_frames_is_not_taken_for_the_usual_motion(tmp_path):
    frames = [over(frame) for frame in cycle(drawings.spinner, 8) for _ in range(6)]
    write_video(tmp_path / "clip.mp4", frames[3:] + frames[:3], "libx264", "yuv420p")
    path = save(tmp_path, use_video(document(["a"], 48, (96, 96)), "clip.mp4"))
    assert [seam.id for seam in check(path).seams if seam.kind == "inside"] == []


def test_a_one_shot_may_cut_away_and_back(tmp_path):
    film = [drawings.scrolling(n / 96, seed) for seed in (1, 2, 1) for n in range(12)]
    doc = document(["a"], 96, (96, 96), spare=36)
    doc["units"].append({"id": "intro", "kind": "one-shot", "source": "art", "range": [96, 132]})
    doc["states"][0]["initialUnit"] = "intro"
    assert found(save(tmp_path, doc, [drawings.scrolling((n + 12) / 96) for n in range(96)] + film)) == {}


def test_an_inside_seam_is_listed_only_while_it_has_a_finding_and_can_be_approved(tmp_path, cli):
    save_loop(tmp_path, replaced(stride(), [5], np.zeros_like))
    seam = json.loads(cli("check", tmp_path, "--format", "json").out)["seams"][-1]
    assert (seam["id"], seam["kind"], seam["aval"]) == (
        "a.body:inside@5",
        "inside",
        {"status": "pass", "metrics": None},
    )
    assert cli("approve", tmp_path, "a.body:inside@5").code == 0
    assert cli("check", tmp_path, "--fail-on", "cut-review").code == 0
    save_loop(tmp_path, replaced(stride(), [5], patched))
    assert check(tmp_path).seams[-1].approval.lapsed
    save_loop(tmp_path, stride())
    assert [seam.id for seam in check(tmp_path).seams] == ["a.body:loop"]


def test_pruning_keeps_an_approved_step_until_its_frames_change(tmp_path, cli, monkeypatch):
    """Without its bundle, a fault that only an encoding has looks like one that has gone."""
    save_loop(tmp_path, replaced(stride(), [5], np.zeros_like))
    cli("approve", tmp_path, "a.body:inside@5")
    with monkeypatch.context() as blinded:
        blinded.setattr(judge_units, "inner_breaks", lambda *_: {})
        assert (check(tmp_path).notes, cli("approve", tmp_path, "--prune").out) == (
            (),
            "Pruned 0 approvals\n",
        )
    save_loop(tmp_path, stride())
    assert cli("approve", tmp_path, "--prune").out.startswith("Pruned 1 approval")


def test_one_mistake_in_eight_loops_is_one_problem_whose_id_has_no_size(tmp_path, cli):
    reports = [
        check(
            save_ring(
                tmp_path / str(extra),
                [np.concatenate([clip, clip[-1:].repeat(extra, 0)]) for clip in ring_clips()],
            )
        )
        for extra in (1, 2)
    ]
    assert [[(p.id, len(p.findings)) for p in report.problems] for report in reports] == [
        [("stall:within:facing.walk", 8)]
    ] * 2
    assert cli("check", tmp_path / "1").out.startswith("1 problem at ")


def test_art_on_fives_is_told_why_aval_warns(tmp_path):
    (problem,) = check(save_loop(tmp_path, [frame for frame in stride(length=8) for _ in range(5)])).problems
    assert (problem.finding.code, "lower the frame rate" in problem.finding.fix) == ("jump", True)


@pytest.mark.parametrize(("kept", "remedy"), [(16, remedies.Trim), (13, remedies.ReplaceFrames)])
def test_empty_cells_after_a_whole_cycle_are_spare(tmp_path, kept, remedy):
    frames = stride(facing=135, length=16)[:kept]
    (problem,) = check(save_loop(tmp_path, [*frames, *[np.zeros_like(frames[0])] * 3])).problems
    assert isinstance(problem.finding.remedy, remedy)


@needs_corpus
def test_a_sprite_that_flickers_anyway_may_not_vanish(tmp_path):
    (frames,) = sheet_rows(CORPUS.with_name("art") / "hedgewars/grave_coffin.webp", (32, 21))
    frames = [np.pad(frame, ((6, 6), (6, 6), (0, 0))) for frame in frames]
    assert not found(save_loop(tmp_path / "sound", frames))
    gone = replaced(frames, range(4, 7), np.zeros_like)
    assert found(save_loop(tmp_path / "gone", gone)) == {"a.body:inside@4": GLITCH}
